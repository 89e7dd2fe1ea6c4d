"""Bring a backup into a data folder. What was there is set aside, never deleted."""

import dataclasses
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from calibration.publishing import sync
from device.records.arrival import READY, STAGE
from device.records.audit import DEVICE
from device.records.database import DATABASE, JOURNAL, coded_faults
from device.records.destination import put, unused_name
from device.records.durable import holds, staging
from device.records.entries import Record
from device.records.errors import DAMAGE_CODES, Damage, StoreError
from device.records.files import FILES, hashes_in
from device.records.identity import RESTORED
from device.records.lineage import backups_in, continues, newest_backup
from device.records.lock import holding
from device.records.progress import Progress, portion, reporting, unwatched
from device.records.repair import SET_ASIDE, repair
from device.records.secret_file import SECRETS
from device.records.site_folders import SITE_FOLDERS, copy_site_folders
from device.records.snapshot import READ_BYTES, listed
from device.records.store import Store, is_backup
from device.records.uncertainty import DAMAGE_NOTE
from device.records.verification import database_damage, unaccepted
from firmware_bridge.board import board_serial


@dataclass(frozen=True)
class Restored:
    """Whatever happened after `backup_time` is not in the folder now, but for `voids_kept`.

    `newer_tests` were set aside; it is None where no earlier records could be read. `missing` files
    should have been in the backup, and `elsewhere` are those that it never held.
    """

    backup: Path
    backup_time: str
    tests: int
    device: str
    newer_tests: int | None
    voids_kept: int
    missing: int
    elsewhere: int
    damage: list[Damage]
    set_aside: Path | None


def restore(
    place: Path,
    folder: Path,
    by: str,
    progress: Progress = unwatched,
    *,
    replace: bool = False,
    salvage: bool = False,
    board: Callable[[], str] = board_serial,
) -> Restored:
    """A sound store with newer records gives way only to `replace`; a damaged one always does.

    A backup that was damaged after it was made is refused, unless told to `salvage` it.
    """
    backup = newest_backup(place)
    with coded_faults():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if backup.samefile(folder) or is_backup(folder):
            raise StoreError("backup_onto_itself" if backup.samefile(folder) else "store_is_copy")
    with coded_faults(), holding(folder), staging(folder, STAGE) as stage:
        shutil.rmtree(folder / READY, ignore_errors=True)  # it must not follow this restore
        done, known = stage_backup(
            backup, stage, folder, by, progress, replace=replace, salvage=salvage, board=board
        )
        return dataclasses.replace(done, set_aside=_swap(folder, stage, known))


def stage_backup(
    backup: Path,
    stage: Path,
    folder: Path,
    by: str,
    progress: Progress,
    *,
    replace: bool = False,
    salvage: bool,
    board: Callable[[], str],
    files_to: Path | None = None,
) -> tuple[Restored, set[str]]:
    """Makes in `stage` what is to replace the records in `folder`, and names the files it knows.

    The frames go straight to `folder`, which may have most of them already, or to `files_to`.
    """
    _copy_database(backup, stage, portion(progress, 0, 0.1))
    damage = _check(stage, by, salvage, portion(progress, 0.1, 0.3))
    with Store(stage) as incoming:
        (last,) = incoming.audit.entries(limit=1)
        newer_tests, voided = _present(folder, incoming, replace)
        damage += copy_site_folders(backup, stage)
        sources = [backup, *backups_in(backup.parent), *folder.glob(SET_ASIDE.format("*"))]
        copying = portion(progress, 0.3, 1)
        missing, elsewhere = _copy_files(incoming, sources, files_to or folder, copying)
        # Test numbers after the backup's last may have been issued once already.
        incoming.identity.renew(by, RESTORED)
        incoming.uncertainty.settle_in(folder, board(), restored=True)
        voids_kept = _void_again(incoming, voided)
        incoming.audit.noticed.update(damage)
        incoming.uncertainty.record_damage()
        damage = unaccepted(incoming, damage)
        known = {name for (name,) in incoming.database.rows("SELECT sha256 FROM files")}
        tests, serial = incoming.tests.count(), incoming.serial
    done = Restored(
        backup, last.at, tests, serial, newer_tests, voids_kept, missing, elsewhere, damage, None
    )
    return done, known


def _copy_database(backup: Path, stage: Path, progress: Progress) -> None:
    """It goes in steps, because a large one on a slow stick would outlast the watchdog."""
    size_bytes = (backup / DATABASE).stat().st_size
    with (backup / DATABASE).open("rb") as source, (stage / DATABASE).open("wb") as copy:
        while block := source.read(READ_BYTES):
            copy.write(block)
            progress(source.tell() / size_bytes)


def _check(stage: Path, by: str, salvage: bool, progress: Progress) -> list[Damage]:
    """Returns the damage that comes along: the device's own, and what a salvage could not mend."""
    try:
        with Store(stage) as store:
            found = database_damage(store.database, progress)
            known = listed(store.database, "known_damage")
        for damage in found:
            if damage.detail not in known:
                raise damage.error()
    except StoreError as error:
        if error.code not in (*DAMAGE_CODES, "no_store", "store_unwritable"):
            raise
        if not salvage:
            raise StoreError("backup_damaged", error.detail) from error
        done = repair(stage, [], by, progress)
        return [one for one in done.remaining + done.to_check if one.code != "stored_file_damaged"]
    return found


def _present(folder: Path, incoming: Store, replace: bool) -> tuple[int | None, list[Record]]:
    """How many newer tests the folder has, and its void ones, as far as they can be read."""
    newer, voided = None, []
    try:
        with Store(folder) as present:
            if present.simulated != incoming.simulated:
                raise StoreError("store_simulated" if present.simulated else "store_real")
            here, there = present.tests.count(), incoming.tests.count()
            shared = range(min(here, there), 0, -1)
            same = (n for n in shared if _same(present.tests.listed(n), incoming.tests.listed(n)))
            newer = here - next(same, 0)
            voids = present.database.rows("SELECT id FROM voids WHERE id BETWEEN 1 AND ?", here)
            voided = [present.tests.listed(test_id) for (test_id,) in voids]
            if replace or not here or continues(incoming.database, present.database):
                return newer, voided
            if present.database.value("PRAGMA integrity_check(1)") == "ok":
                raise StoreError("restore_would_replace", f"{here} tests here, {there} there")
    except StoreError as error:
        if error.code not in (*DAMAGE_CODES, "no_store", "store_unwritable"):
            raise
    return newer, voided


def _same(one: Record, other: Record) -> bool:
    return one.device == other.device and (one.damaged or one.started == other.started)


def _void_again(incoming: Store, voided: Sequence[Record]) -> int:
    """A restore must not make a void test valid again."""
    kept = 0
    for record in voided:
        if record.void and record.id <= incoming.tests.count():
            restored = incoming.tests.listed(record.id)
            if _same(record, restored) and not restored.void:
                incoming.tests.void(record.id, record.void.reason, record.void.by or DEVICE)
                kept += 1
    return kept


def _copy_files(
    incoming: Store, sources: Sequence[Path], folder: Path, progress: Progress
) -> tuple[int, int]:
    """Frames that had left the device stay on their stick. Returns the counts of `Restored`."""
    files, held = incoming.files, listed(incoming.database, "held")
    wanted = dict.fromkeys(files.select("NOT pruned") + files.among(hashes_in(folder)))
    present, missing, elsewhere = [], [], []
    for file in reporting(list(wanted), progress):
        if holds(folder / file.relative_path, file.sha256):
            present.append(file.sha256)
        elif content := file.content_in(sources):
            put(folder, file.relative_path, content)
            present.append(file.sha256)
        elif held and file.sha256 not in held and not (folder / file.relative_path).exists():
            elsewhere.append(file.sha256)
        else:
            missing.append(file.damage)
    with incoming.database.transaction():
        files.mark_pruned(present, pruned=False)
        files.mark_pruned(elsewhere)
        for table in ("held", "known_damage", "last_slide"):
            incoming.database.rows(f"DELETE FROM {table}")
    incoming.audit.noticed.update(missing)
    return len(unaccepted(incoming, missing)), len(elsewhere)


def _swap(folder: Path, stage: Path, known: set[str]) -> Path | None:
    """The database leaves first and arrives last, so that half a restore is never opened."""
    names = (DATABASE, JOURNAL, DAMAGE_NOTE, *SITE_FOLDERS)
    leaving = [folder / name for name in names if (folder / name).exists()]
    # The frames of the newer tests go with their records.
    leaving += [path for path in (folder / FILES).glob("*/*") if path.stem not in known]
    aside = unused_name(folder, SET_ASIDE) if leaving else None
    sync(stage / DATABASE)
    if aside:
        for path in leaving:
            (aside / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            path.rename(aside / path.relative_to(folder))
        sync(aside)
    for name in (SECRETS, *SITE_FOLDERS, DATABASE):  # a backup of the first release has a PIN
        if (stage / name).exists() and not (folder / name).exists():
            (stage / name).rename(folder / name)
    sync(folder)
    return aside
