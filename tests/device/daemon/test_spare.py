"""Restoring onto a spare at its first start."""

import itertools
import shutil
from dataclasses import replace

import pytest

from device.records.spare import is_blank, restore_onto_spare
from device.records.store import Store
from device.records.verification import problems
from device.simulated.instrument import STICK
from device.simulated.script import OPERATOR
from tests.device.daemon.bench import running
from tests.device.power_cuts import cut_at
from tests.device.update.pi import with_free_bytes


@pytest.fixture
def backup(bench):
    bench.script.run_test("specimen", "S-1")
    return bench.data / STICK / bench.supervise("back_up")["folder"]


@pytest.fixture
def spare(backup, tmp_path, monkeypatch):
    with running(tmp_path / "spare", monkeypatch) as spare:
        shutil.copytree(backup, spare.data / STICK / backup.name)
        yield spare


def assert_untouched(spare):
    assert spare.do("can_restore")
    assert {path.name for path in spare.data.iterdir()} <= {"holocyte.sqlite", "ballast", "usb"}


def test_a_spare_has_every_test_and_needs_its_own_pins_calibration_and_controls(
    bench, backup, spare
):
    (found,) = spare.do("find_backups")
    assert (found["folder"], found["tests"]) == (backup.name, 3)
    done = spare.do("restore_backup", backup.name, False)
    assert (done["tests"], done["damaged"], done["time"]) == (3, 0, found["time"])
    assert list(spare.store.tests.all()) == list(bench.store.tests.all())
    assert not list(problems(spare.store))
    serial = spare.store.serial
    assert serial != bench.store.serial
    assert [one["name"] for one in spare.state["people"]] == [OPERATOR]
    assert [one["code"] for one in spare.state["obstacles"]] == ["pin_unset", "calibration_foreign"]
    spare.script.commission()
    assert spare.state["locked"]["code"].startswith("controls_")
    spare.stop()
    spare.start().script.run_due_controls()
    assert (spare.state["locked"], spare.store.serial) == (None, serial)


def test_an_instrument_with_records_is_never_restored_over_without_a_pin(bench, backup):
    bench.store.people.forget_supervisor_pins("root")
    assert not bench.do("can_restore")
    assert bench.refusal("find_backups") == "spare_not_blank"
    assert bench.refusal("restore_backup", backup.name, False) == "spare_not_blank"


def test_only_a_backup_on_the_stick_can_be_named(backup, spare):
    assert spare.refusal("restore_backup", str(backup), False) == "spare_no_backup"
    shutil.rmtree(spare.data / STICK / backup.name)
    assert spare.refusal("find_backups") == "spare_no_backup"


def test_the_clock_is_still_doubted_afterwards(backup, spare):
    spare.stop()
    spare.start(clock_trusted=lambda: False).do("restore_backup", backup.name, False)
    assert "clock_unconfirmed" in [one["code"] for one in spare.state["obstacles"]]


def test_a_card_that_is_too_small_is_named(backup, spare, monkeypatch):
    with_free_bytes(monkeypatch, 100_000_000)
    assert spare.refusal("restore_backup", backup.name, False) == "spare_no_room"
    assert_untouched(spare)


def test_a_stick_that_is_pulled_leaves_the_spare_blank(backup, spare):
    drive = spare.simulator.machine(spare.data).drive
    spare.stop()
    spare.start(drive=replace(drive, is_mount=lambda _: not any(spare.data.glob("*.part/files"))))
    assert spare.refusal("restore_backup", backup.name, False) == "spare_stick_removed"
    assert_untouched(spare)


def test_a_damaged_backup_is_restored_only_when_asked_and_says_what_it_lacks(backup, spare):
    database = spare.data / STICK / backup.name / "holocyte.sqlite"
    database.write_bytes(database.read_bytes().replace(b'"S-1"', b'"S-7"'))
    assert spare.refusal("restore_backup", backup.name, False) == "backup_damaged"
    assert_untouched(spare)
    assert spare.do("restore_backup", backup.name, True)["damaged"]


def test_after_a_power_cut_the_spare_is_blank_or_whole(backup, tmp_path):
    def work(_):
        with Store(folder, simulated=True, daemon=True) as store:
            restore_onto_spare(backup, store, "device", lambda _: None)

    def attempt(step):
        shutil.rmtree(folder, ignore_errors=True)
        Store(folder, simulated=True, daemon=True).close()
        was_cut = cut_at(step, work)
        with Store(folder, simulated=True, daemon=True) as store:
            held = {path.name for path in folder.iterdir()} - {"holocyte.sqlite", "ballast"}
            assert not list(problems(store)), step
            whole = store.tests.count() == 3 and held == {"files", "calibrations"}
            assert whole or (is_blank(store) and not held), (step, held)
        return was_cut, whole

    folder = tmp_path / "spare"
    # The many steps that copy frames are all alike, so only those near the end are each tried.
    end = next(step for step in itertools.count(0, 12) if not attempt(step)[0])
    endings = [attempt(step)[1] for step in range(end - 22, end)]
    assert [whole for whole, _ in itertools.groupby(endings)] == [False, True]
