"""A site of the first release goes on under named people and a control for each marker."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from calibration.frames.frame import Frame
from calibration.optics.constants import Optics
from device.records.findings import Findings
from device.records.specimens import specimen_of
from device.simulated.instrument import STICK
from tests.device.daemon.bench import Bench, running


@pytest.fixture
def upgraded(site, monkeypatch):
    bench = Bench(site.data, monkeypatch, site.assay).start()
    yield bench
    bench.stop()


def test_its_backup_is_restored_on_a_spares_screen(site, tmp_path, monkeypatch):
    with running(tmp_path / "spare", monkeypatch, site.assay) as spare:
        shutil.copytree(site.stick, spare.data / STICK, dirs_exist_ok=True)
        (backup,) = spare.do("find_backups")
        done = spare.do("restore_backup", backup["folder"], False)
        assert (done["tests"], done["damaged"]) == (backup["tests"], 0)
        assert (
            spare.store.tests.get(site.specimen["id"]).specimen_id == site.specimen["specimen_id"]
        )
        assert spare.refusal("name_supervisor", "Mallory", "0000") == "pin_wrong"


def test_its_pin_names_the_supervisor_and_its_operators_lot_and_history_are_kept(site, upgraded):
    state = upgraded.state
    assert (state["old_pin"], state["pin_set"]) == (True, False)
    assert [person["name"] for person in state["people"]] == ["Demo", "Opérateur 2"]
    assert upgraded.refusal("name_supervisor", "Mallory", "0000") == "pin_wrong"
    assert upgraded.refusal("sign_in", "Opérateur 2", "1234") == "no_pin_yet"
    upgraded.do("name_supervisor", "Dr Osei", "1234")
    upgraded.do("set_pin", "Opérateur 2", "2468")
    upgraded.do("add_marker", "CD3")
    upgraded.do("sign_in", "Opérateur 2", "2468")

    state = upgraded.state
    assert (state["old_pin"], state["supervisor"], state["open_specimens"]) == (False, False, [])
    shown = upgraded.do("history", "", None, 99)
    assert [(row["id"], row["specimen_id"]) for row in reversed(shown)] == [
        (test["id"], test["specimen_id"]) for test in site.said["results"]
    ]
    assert all(upgraded.do("record", row["id"])["sentence"] for row in shown)
    if site.assay == "beads":
        *old, added = [marker["lot"] for marker in state["markers"]]
        assert ({lot["name"] for lot in [state["lot"], *old]}, added) == (
            {site.specimen["lot"]},
            None,
        )
        assert upgraded.marker_faults()[0] in ("controls_never_run", "lot_expired")
    upgraded.do("sign_in", "Dr Osei", "1234")


@pytest.mark.parametrize("site", ["beads"], indirect=True)
def test_its_tests_that_shared_an_igg_slide_are_one_specimen(site, upgraded):
    store = upgraded.store
    first = store.tests.get(site.specimen["id"])
    for marker in ("HER2", "EGFR"):  # as the release stored a panel: no order, and a shared slide
        shared = store.tests.begin(replace(first.order, marker=marker))
        store.tests.issue(shared.id, first.result)
    frame = Frame(np.ones((8, 8), np.uint16))
    field = store.fields.save_frame(shared.id - 1, "control", frame, Optics(420, 2.2))
    store.fields.count(field, Findings({"objects": []}, []))
    store.fields.share(shared.id - 1, shared.id, "control")
    specimen = specimen_of(store, shared)
    assert [test.id for test in specimen.tests] == [shared.id - 1, shared.id]
    upgraded.do("name_supervisor", "Demo", "1234")
    panel = upgraded.do("correct_id", shared.id, "NEW-1", "Wrong label")
    assert [row["record"]["subject"] for row in panel["rows"]] == ["NEW-1"] * 2
    assert not panel["resumable"]
    upgraded.do("void", shared.id, "Wrong patient", True)
    assert all(store.tests.get(test.id).void for test in specimen.tests)


@pytest.mark.parametrize("site", ["beads"], indirect=True)
def test_its_controls_which_named_no_marker_are_found_as_the_last_good_ones(site, upgraded):
    tests = upgraded.store.tests
    assert "passed" in [run.outcome for run in tests.controls("beads", "positive_control")]
    assert list(tests.controls("beads", "positive_control", "HER2")) == []
    assert site.specimen["id"] in [
        test.id for test in tests.results_between("beads", site.specimen["marker"], 0, None)
    ]
