"""Bring a backup into a data folder. What was there is set aside, never deleted."""

import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from calibration.publishing import sync
from device.records.backup import SITE_FOLDERS, continues, copy_site_folders, put
from device.records.database import DATABASE, coded_faults
from device.records.destination import unused_name
from device.records.durable import PARTIAL, holds
from device.records.errors import StoreError
from device.records.lock import claim
from device.records.progress import Progress, reporting, unwatched
from device.records.store import Store
from device.records.verification import altered_records, require_intact


@dataclass(frozen=True)
class Restored:
    """`missing` counts files that were sound neither in the backup nor on the device."""

    tests: int
    missing: int
    set_aside: Path | None


def restore(
    backup: Path, folder: Path, by: str, progress: Progress = unwatched, *, replace: bool = False
) -> Restored:
    """A sound store with newer records gives way only to `replace`; a damaged one always does."""
    found = backups_in(backup)
    if len(found) != 1:
        raise StoreError("no_backup", ", ".join(path.name for path in found))
    (backup,) = found
    with ExitStack() as held, coded_faults():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if backup.samefile(folder):
            raise StoreError("backup_onto_itself")
        held.callback(os.close, claim(folder))
        stage = folder / f"restore{PARTIAL}"
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        held.callback(shutil.rmtree, stage, ignore_errors=True)
        shutil.copyfile(backup / DATABASE, stage / DATABASE)
        with _open_backup(stage) as incoming:
            _check_present(folder, incoming, replace)
            copy_site_folders(backup, stage)
            missing = _copy_files(incoming, backup, folder, progress)
            # Test numbers after the backup's last may have been issued once already.
            incoming.renew_serial(by, "restored")
            tests = incoming.tests.count()
        sync(stage / DATABASE)
        return Restored(tests, missing, _swap(folder, stage))


def backups_in(place: Path) -> list[Path]:
    """`place` is a backup, or a stick that holds some."""
    found = [*place.glob(DATABASE)] or sorted(place.glob(f"holocyte-*/{DATABASE}"))
    return [path.parent for path in found]


def _open_backup(stage: Path) -> Store:
    try:
        with Store(stage) as store:
            require_intact(store.database)
            for error in altered_records(store.database):
                raise error
    except StoreError as error:
        if error.code in ("store_damaged", "record_altered", "no_store"):
            raise StoreError("backup_damaged", error.detail) from error
        raise
    return Store(stage)


def _check_present(folder: Path, incoming: Store, replace: bool) -> None:
    try:
        with Store(folder) as present:
            if present.simulated != incoming.simulated:
                raise StoreError("store_simulated" if present.simulated else "store_real")
            require_intact(present.database)
            unused = not present.tests.count()
            if not (replace or unused or continues(incoming.database, present.database)):
                detail = f"{present.tests.count()} tests here, {incoming.tests.count()} there"
                raise StoreError("restore_would_replace", detail)
    except StoreError as error:
        if error.code not in ("no_store", "store_damaged", "record_altered"):
            raise


def _copy_files(incoming: Store, backup: Path, folder: Path, progress: Progress) -> int:
    missing = 0
    for file in reporting(incoming.files.select("NOT pruned"), progress):
        if not holds(folder / file.relative_path, file.sha256):
            try:
                content = incoming.files.read(file.sha256, [backup])
            except StoreError:
                missing += 1
            else:
                put(folder, file.relative_path, content)
    return missing


def _swap(folder: Path, stage: Path) -> Path | None:
    """The database leaves first and arrives last, so that half a restore is never opened."""
    names = (DATABASE, f"{DATABASE}-journal", *SITE_FOLDERS)
    present = [name for name in names if (folder / name).exists()]
    aside = None
    if present:
        aside = unused_name(folder, "replaced-{}")
        aside.mkdir()
        for name in present:
            (folder / name).rename(aside / name)
        sync(aside)
    for name in (*SITE_FOLDERS, DATABASE):
        if (stage / name).exists():
            (stage / name).rename(folder / name)
    sync(folder)
    return aside
