"""The QML against the daemon's actions and views, and the bridge's promise to answer."""

import inspect
import json
import re
import types
import typing
from concurrent.futures import Future

import pytest
from pydantic import TypeAdapter
from PySide6.QtGui import QGuiApplication

from device.daemon import contract, replies
from device.daemon.actions import ACTIONS
from device.screen.bridge import Bridge
from device.screen.window import QML

SOURCE = re.sub(r"(?m)(^|\s)//.*", "", "\n".join(p.read_text() for p in sorted(QML.rglob("*.qml"))))
CODE = re.sub(r'"(\\.|[^"\\])*"', '""', SOURCE)
CALLS = re.findall(r'[Aa]pp\.(?:act|read)\("(\w+)"(?:,\s*\{([^{}]*)\})?', SOURCE)
# The QML gives each view one name, wherever it holds it.
VIEWS = {
    "state": contract.State,
    "test": contract.GuidedView,
    "record": contract.RecordView,
    "fault": contract.FaultView,
    "figure": contract.FigureView,
    "limit": replies.LimitView,
    "question": contract.QuestionView,
    "choice": contract.ChoiceView,
    "assay": contract.AssayView,
    "session": contract.CalibratingView,
    "done": replies.WrittenView,
    "person": contract.PersonView,
    "site": contract.SiteView,
    "control": contract.ControlView,
    "chart": replies.ChartView,
    "point": replies.PointView,
    "panel": replies.SpecimenView,
    "release": contract.ReleaseView,
    "repaired": replies.RepairedView,
    "labeller": replies.LabellerView,
    "given": replies.LabelView,
    "software": replies.SoftwareView,
    "offer": replies.OfferView,
    "backup": replies.BackupView,
    "restored": replies.RestoredView,
    "logged": replies.AuditView,
}


def names_given(values):
    flat = re.sub(r"\[[^\[\]]*\]|\([^()]*\)", "", values)
    return {part.split(":")[0].strip() for part in flat.split(",")} - {""}


def test_every_request_names_its_action_in_plain_text():
    assert len(CALLS) == len(re.findall(r"[Aa]pp\.(?:act|read)\(", SOURCE)) > 40


def test_every_request_gives_the_values_that_its_action_takes():
    for action, values in CALLS:
        inspect.signature(ACTIONS[action]).bind("station", **dict.fromkeys(names_given(values)))


def test_every_action_is_asked_for_by_some_page():
    assert set(ACTIONS) - {action for action, _ in CALLS} == {"press"}  # it has its own slot


def view_of(hint):
    options = typing.get_args(hint) if isinstance(hint, types.UnionType) else [hint]
    return next((one for one in options if typing.is_typeddict(one)), None)


@pytest.mark.parametrize("name", VIEWS)
def test_the_pages_read_only_what_a_view_holds(name):
    chains = re.findall(rf"\b(?<!test\.){name}((?:\??\.\w+)+)", CODE)
    assert chains
    for chain in chains:
        view = VIEWS[name]
        for key in re.findall(r"\w+", chain):
            if view is not None:
                keys = typing.get_type_hints(view)
                assert key in keys, name + chain
                view = view_of(keys[key])


def conforms(value, hint):
    if typing.is_typeddict(hint):
        keys = typing.get_type_hints(hint)
        return value.keys() == keys.keys() and all(conforms(value[k], keys[k]) for k in keys)
    if view := view_of(hint):
        return value is None or conforms(value, view)
    if typing.get_origin(hint) is list:
        return all(conforms(item, *typing.get_args(hint)) for item in value)
    return TypeAdapter(hint).validate_python(value, strict=True) == value


def test_every_state_of_a_test_has_the_one_declared_shape(bench):
    states = []
    bench.daemon.listen(states.append)
    bench.script.run_test("specimen", "S-1")
    assert any(state["test"] and state["test"]["record"] for state in states)
    assert all(conforms(state, contract.State) for state in states)


class Answering:
    def __init__(self, value):
        self.value = value

    def listen(self, listener):
        pass

    def ask(self, action, /, **values):
        future = Future()
        future.set_result(self.value)
        return future


@pytest.mark.parametrize(("value", "values"), [(object(), "{}"), (float("nan"), "{}"), (1, "[1]")])
def test_a_request_that_fails_on_its_way_in_or_out_is_still_answered(value, values):
    app = QGuiApplication.instance() or QGuiApplication(["test", "-platform", "offscreen"])
    bridge, replies = Bridge(Answering(value)), []
    bridge.answered.connect(lambda reply: replies.append(json.loads(reply)))
    bridge.ask(7, "history", values)
    app.processEvents()
    assert [(one["number"], one["fault"]["code"]) for one in replies] == [(7, "software_fault")]


def test_an_unknown_action_or_value_is_answered_with_a_fault(bench):
    assert bench.refusal("no_such_action") == bench.refusal("lock", "extra") == "software_fault"
