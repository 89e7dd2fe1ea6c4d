"""A restore into a blank data folder that the daemon has open. It happens whole or not at all."""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from calibration.publishing import sync
from device.records.arrival import READY, STAGE, move_in
from device.records.database import DATABASE, Database, coded_faults
from device.records.destination import size_text, unused_name
from device.records.durable import staging
from device.records.errors import StoreError
from device.records.files import FILES
from device.records.progress import Progress
from device.records.repair import SET_ASIDE
from device.records.restore import Restored, stage_backup
from device.records.room import RESERVE_BYTES
from device.records.site_folders import SITE_FOLDERS, site_files
from device.records.store import Store
from firmware_bridge.board import board_serial


def is_blank(store: Store) -> bool:
    """Whether nobody has ever been named and nothing measured, so that there is nothing to lose."""
    return not (store.site.operators() or store.tests.count() or store.pin.is_set())


def restore_onto_spare(
    backup: Path,
    store: Store,
    by: str,
    progress: Progress,
    *,
    salvage: bool = False,
    board: Callable[[], str] = board_serial,
) -> Restored:
    """Afterwards `store` is the restored one."""
    folder = store.folder
    if not is_blank(store):
        raise StoreError("spare_not_blank")
    with coded_faults(), staging(folder, STAGE) as stage:
        _require_room(backup, folder)
        done, _ = stage_backup(
            backup, stage, folder, by, progress, salvage=salvage, board=board, files_to=stage
        )
        progress(1)
        _set_aside(folder)
        sync(stage / DATABASE, stage)
        store.database.close()  # or a failure from here on would leave it in use
        stage.rename(folder / READY)
        sync(folder)
        move_in(folder)
    store.reopen()
    return done


def _require_room(backup: Path, folder: Path) -> None:
    """Frames that had been archived stay on the stick, so they do not count."""
    with closing(Database(backup, read_only=True)) as database:
        frames = database.readable("SELECT total(size_bytes) FROM files WHERE NOT pruned")
        needed = sum(size for (size,) in frames) + RESERVE_BYTES / 2  # enough to archive
    needed += sum(path.stat().st_size for path in (backup / DATABASE, *site_files(backup)))
    if (free := shutil.disk_usage(folder).free) < needed:
        raise StoreError("spare_no_room", f"{size_text(needed)} needed, {size_text(free)} free")


def _set_aside(folder: Path) -> None:
    """A workshop may have calibrated the spare, or installed a model, from a console."""
    aside = unused_name(folder, SET_ASIDE)
    for name in (FILES, *SITE_FOLDERS):
        if (folder / name).exists():
            aside.mkdir(exist_ok=True)
            (folder / name).rename(aside / name)
