"""An update as the supervisor meets it, with real records that a failed version spoils."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from device.daemon import updating
from device.diagnostics.selftest import Check
from device.records.errors import StoreError
from device.records.verification import problems
from device.update.layout import Attempt
from tests.device.daemon.bench import raising
from tests.device.daemon.host import FakeRoot


@pytest.fixture
def root(bench, maker):
    root = FakeRoot(bench, maker)
    maker.bundle(root.stick)
    return root


def due(bench):
    return bench.state["locked"] and bench.state["locked"]["code"]


def logged(bench):
    entries = reversed(bench.store.audit.entries(-1))
    return [entry.action for entry in entries if entry.action.startswith("update_")]


def test_only_a_supervisor_updates_and_never_under_a_test(bench, root):
    bench.as_nurse()
    assert (
        bench.refusal("find_update") == bench.refusal("install_update", "") == "supervisor_needed"
    )
    bench.script.sign_in()
    bench.begin()
    assert bench.refusal("install_update", "") == "out_of_turn"
    assert not root.digests


def test_after_an_update_the_controls_are_due_once(bench, root):
    assert due(bench) is None
    root.update()
    assert (root.verdicts, due(bench)) == (["passed"], "controls_updated")
    bench.script.run_due_controls()
    root.restart()
    assert (due(bench), logged(bench)) == (None, ["update_begun", "update_installed"])


@pytest.mark.parametrize("verdict", ["wrong_answer", "software_fault", "record_altered"])
def test_a_failed_version_leaves_the_records_whole_and_the_controls_due(bench, root, verdict):
    bench.script.run_test("specimen", "S-1")
    before, serial, sound = list(bench.store.tests.all()), bench.store.serial, bench.self_test

    def fail_once():
        bench.self_test = sound
        return [Check("inference", "failed", verdict)] if verdict == "wrong_answer" else 1 / 0

    def spoil():
        next(bench.data.glob("files/*/*")).unlink()
        if verdict != "record_altered":
            bench.self_test = fail_once
            return
        with closing(sqlite3.connect(bench.data / "holocyte.sqlite")) as database:
            for (name,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            ).fetchall():
                database.execute(f"DROP TRIGGER {name}")
            database.executescript("UPDATE tests SET software = 'migrated'")

    root.on_trial = spoil
    root.update()
    assert (root.verdicts, root.system.version) == ([verdict], "old")
    assert (list(bench.store.tests.all()), bench.store.serial) == (before, serial)
    assert not list(problems(bench.store))
    assert (due(bench), logged(bench)) == (
        "controls_update_undone",
        ["update_begun", "update_undone"],
    )
    (notice, *_), shown = bench.state["notices"], bench.do("software")["failure"]
    assert notice == shown
    assert (notice["code"], notice["detail"]) == ("update_failed_self_test", verdict)


def test_roots_refusal_is_told_at_once_and_leaves_the_controls_standing(bench, root):
    digest = bench.do("find_update")["digest"]
    assert bench.refusal("install_update", digest) == "update_needs_packages"
    assert (due(bench), logged(bench)) == (None, ["update_begun", "update_abandoned"])


def test_a_root_that_never_begins_does_not_hold_the_screen(bench, root, monkeypatch):
    root.start_update = root.digests.append
    monkeypatch.setattr(
        updating.time, "sleep", lambda _: setattr(bench, "seconds", bench.seconds + 50)
    )
    assert bench.refusal("install_update", "ab" * 32) == "update_not_built"


def test_a_version_on_trial_takes_no_work_and_says_so_if_root_has_gone(bench, root, monkeypatch):
    trying, seen = root.here.record(Attempt("a", "0.2.0", "0.3.0", "trying")), []

    def sleep(_):
        bench.seconds += updating.DECIDES_S
        seen.append((bench.daemon.state["starting"], bench.daemon.state["busy"]["stage"]))
        if len(seen) == 3:
            root.here.record(replace(trying, phase="installed"))

    root.report_trial = root.verdicts.append
    monkeypatch.setattr(updating.time, "sleep", sleep)
    root.restart()
    assert seen == [(True, "update_trial"), (True, "update_trial"), (True, "update_stuck")]
    assert due(bench) == "controls_updated"


def test_no_test_runs_while_a_full_card_keeps_a_rollback_out_of_the_trail(bench, root, monkeypatch):
    root.here.record(Attempt("a", "0.2.0", "0.3.0", "undone", code="from_a_later_version"))
    with monkeypatch.context() as full:
        full.setattr(bench.store.audit, "log", raising(StoreError("disk_full")))
        bench.do("self_test")
    assert due(bench) == "disk_full"
    bench.do("self_test")
    assert due(bench) == "controls_update_undone"
