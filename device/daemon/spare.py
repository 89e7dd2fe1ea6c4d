"""Restoring a lost instrument's backup onto a spare, at its first start."""

from contextlib import suppress
from pathlib import Path

from calibration.errors import CodedError
from device.daemon import lifecycle, views
from device.daemon.replies import BackupView, RestoredView
from device.daemon.station import DEVICE, Station
from device.records.errors import StoreError
from device.records.lineage import backups_in
from device.records.spare import is_blank, restore_onto_spare
from device.records.store import Store


def can_restore(station: Station) -> bool:
    return is_blank(station.store)


def find_backups(station: Station) -> list[BackupView]:
    """Those on the stick, the newest first. One that cannot be opened has no time."""
    found = []
    for backup in _backups(station):
        station.progress("check_records")
        view = BackupView(folder=backup.name, name="", tests=0, time="")
        with suppress(StoreError), Store(backup, read_only=True) as store:
            ended = "".join(views.stored_minute(last.at) for last in store.audit.entries(limit=1))
            view.update({"name": store.site.name(), "tests": store.tests.count(), "time": ended})
        found.append(view)
    return sorted(found, key=lambda view: view["time"], reverse=True)


def restore_backup(station: Station, folder: str, salvage: bool) -> RestoredView:
    """The stick is only read, and it stays mounted."""
    store, drive = station.store, station.machine.drive
    backup = next((one for one in _backups(station) if one.name == folder), None)
    if backup is None:
        raise CodedError("spare_no_backup")

    def show(fraction: float) -> None:
        if not drive.is_mount(backup.parent):  # or its frames would be taken for lost
            raise CodedError("spare_stick_removed")
        station.progress("restore", fraction, stoppable=True)

    try:
        done = restore_onto_spare(backup, store, DEVICE, show, salvage=salvage)
    except StoreError:
        show(1)  # a pulled stick can fail a read in any way
        raise
    lifecycle.start(station)
    return RestoredView(
        tests=done.tests,
        time=views.stored_minute(done.backup_time),
        damaged=len(done.damage) + done.missing,
        elsewhere=done.elsewhere,
    )


def _backups(station: Station) -> list[Path]:
    if not is_blank(station.store):
        raise CodedError("spare_not_blank")
    stick = station.machine.drive.find()
    if not (found := [backup for backup in backups_in(stick) if backup != stick]):
        raise CodedError("spare_no_backup")
    return found
