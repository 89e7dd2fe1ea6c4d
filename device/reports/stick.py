"""The screen's one-tap jobs. When one returns, all was read back and the stick is safe to remove.

A job's `progress` reaches 1 when all that is left is to release the stick.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from device.records.archive import prune, require_whole
from device.records.backup import Backup, back_up
from device.records.errors import StoreError
from device.records.progress import Progress, unwatched
from device.records.store import Store
from device.reports.export import Export, export
from firmware_bridge.errors import HardwareError
from firmware_bridge.usb import UsbDrive


def export_to_stick(
    store: Store,
    drive: UsbDrive,
    by: str,
    test_ids: Sequence[int] | None = None,
    frames: bool = False,
    progress: Progress = unwatched,
) -> Export:
    """By default, the tests that are due. Chosen ones stay due: this may be another stick."""
    with writing_to_stick(drive, progress) as mount:
        chosen = store.tests.unexported() if test_ids is None else test_ids
        done = export(store, mount, chosen, frames, progress, by)
    # A damaged test stays due until it is repaired or voided.
    unsettled = {test_id for test_id in done.damaged if store.tests.listed(test_id).damaged}
    settled = set(done.tests) - unsettled if test_ids is None else ()
    store.tests.mark_exported(settled, by, done.folder.name)
    return done


def backup_to_stick(
    store: Store, drive: UsbDrive, by: str, progress: Progress = unwatched
) -> Backup:
    with writing_to_stick(drive, progress) as mount:
        backup = back_up(store, mount, by, progress)
    return require_whole(backup)


def archive_to_stick(
    store: Store, drive: UsbDrive, by: str, progress: Progress = unwatched
) -> Backup:
    """Frames leave the device only after the stick that holds them was unmounted cleanly."""
    with writing_to_stick(drive, progress) as mount:
        backup = back_up(store, mount, by, progress, as_much_as_fits=True)
    return require_whole(prune(store, backup, by))


@contextmanager
def writing_to_stick(drive: UsbDrive, progress: Progress) -> Iterator[Path]:
    """Gives the stick's folder, and releases the stick afterwards."""
    mount = drive.find()
    try:
        yield mount
    except StoreError as error:
        if not drive.is_mount(mount):
            raise HardwareError("usb_removed") from error
        raise
    if not drive.is_mount(mount):
        raise HardwareError("usb_removed")
    progress(1)
    drive.eject()
