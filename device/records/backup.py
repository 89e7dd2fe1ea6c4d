"""A backup is a data folder on another drive. Repeating it copies only the files that are new."""

import itertools
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from calibration.publishing import sync
from device.records.database import DATABASE, Database, coded_faults
from device.records.destination import (
    CLUSTER_BYTES,
    drive_faults,
    free_bytes,
    require_space,
    write_checked,
)
from device.records.durable import PARTIAL, holds, make_folder, read_back
from device.records.errors import StoreError
from device.records.files import Files, StoredFile
from device.records.progress import Progress, portion, reporting, unwatched
from device.records.store import Store
from device.records.verification import altered_records, require_intact

# What other parts of the program keep in the data folder.
SITE_FOLDERS = ("calibrations", "models")
_STAGE = "database" + PARTIAL
_FILES_SPAN = (0.1, 0.8)  # of the progress: the database is copied before, and checked after


@dataclass(frozen=True)
class Backup:
    """`held` are the files that were read back from it.

    It lacks `damaged` files, which are unreadable on the device, and `left_bytes` that did not fit.
    """

    folder: Path
    tests: int
    held: frozenset[str]
    damaged: int
    left_bytes: int
    freed_bytes: int = 0


def back_up(
    store: Store,
    to: Path,
    by: str,
    progress: Progress = unwatched,
    *,
    as_much_as_fits: bool = False,
) -> Backup:
    """Copy the store into a folder inside `to`. If this fails, the last backup there stands."""
    with drive_faults():
        folder = _own_folder(store, to)
        make_folder(folder)
        essential_bytes = sum(
            path.stat().st_size + CLUSTER_BYTES
            for path in [store.folder / DATABASE, *site_files(store.folder)]
            if path.name == DATABASE or not (folder / path.relative_to(store.folder)).exists()
        )
        wanted = [] if as_much_as_fits else store.files.select("NOT pruned")
        require_space(folder, essential_bytes + _missing_bytes(wanted, folder))
        with _snapshot(store, folder, progress) as snapshot:
            copy_site_folders(store.folder, folder)
            backup = _copy_files(store, snapshot, folder, portion(progress, *_FILES_SPAN))
            if backup.left_bytes and not as_much_as_fits:
                raise StoreError("drive_full")
    store.audit.log(by, "backed_up", f"{folder.name}: {backup.tests} tests")
    return backup


def site_files(folder: Path) -> list[Path]:
    paths = (path for name in SITE_FOLDERS for path in sorted((folder / name).rglob("*")))
    return [path for path in paths if path.is_file()]


def copy_site_folders(source: Path, target: Path) -> None:
    for path in site_files(source):
        with coded_faults():
            sha256, content = read_back(path), path.read_bytes()
        relative = path.relative_to(source)
        if not holds(target / relative, sha256):
            put(target, relative, content)


def put(folder: Path, relative: Path, content: bytes) -> None:
    for parent in reversed(relative.parents[:-1]):
        make_folder(folder / parent)
    write_checked(folder / relative, content)


def continues(database: Database, earlier: Database) -> bool:
    """Whether `database` holds everything that `earlier` does."""
    last = earlier.rows("SELECT seq, chain FROM audit ORDER BY seq DESC LIMIT 1")
    sql = "SELECT 1 FROM audit WHERE seq = ? AND chain = ?"
    return all(database.value(sql, *entry) for entry in last)


def _own_folder(store: Store, to: Path) -> Path:
    """Never one with records that this store lacks, as from a device with a cloned card."""
    for number in itertools.count(1):
        folder = to / f"{store.name}-backup{f'-{number}' if number > 1 else ''}"
        if not (folder / DATABASE).exists():
            break
        if folder.samefile(store.folder):
            raise StoreError("backup_onto_itself")
        try:
            with closing(Database(folder)) as earlier:
                if continues(store.database, earlier):
                    break
        except StoreError:  # damaged, so what it holds is unknown: leave it
            continue
    return folder


def _missing_bytes(files: list[StoredFile], folder: Path) -> int:
    return sum(file.size_bytes for file in files if not (folder / file.relative_path).exists())


@contextmanager
def _snapshot(store: Store, folder: Path, progress: Progress) -> Iterator[Database]:
    """A copy of the database, which replaces the backup's once its files are there too."""
    require_intact(store.database)
    stage = folder / _STAGE
    make_folder(stage)
    try:
        for stale in stage.iterdir():
            stale.unlink()
        with _blaming_the_drive(), closing(Database(stage)) as snapshot:
            store.database.copy_into(snapshot, portion(progress, 0, _FILES_SPAN[0]))
            yield snapshot
        checking = portion(progress, _FILES_SPAN[1], 1)
        checking(0)
        sync(stage / DATABASE)
        read_back(stage / DATABASE)  # so that the checks read the stick and not the cache
        checking(0)  # each of these reads the whole file, and the watchdog must hear between them
        with _blaming_the_drive(), closing(Database(stage)) as snapshot:
            require_intact(snapshot)
            faults = _alterations(snapshot, checking)
        if faults and faults - _alterations(store.database, checking):
            raise StoreError("drive_corrupts")
        (stage / DATABASE).replace(folder / DATABASE)
        sync(folder)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _alterations(database: Database, progress: Progress) -> set[str]:
    return {error.detail for error in altered_records(database, progress)}


@contextmanager
def _blaming_the_drive() -> Iterator[None]:
    """The snapshot's faults are the stick's, not the memory card's."""
    codes = {
        "disk_full": "drive_full",
        "store_unwritable": "drive_failed",
        "store_damaged": "drive_corrupts",
    }
    try:
        yield
    except StoreError as error:
        if error.code in codes:
            raise StoreError(codes[error.code]) from error
        raise


def _copy_files(store: Store, snapshot: Database, folder: Path, progress: Progress) -> Backup:
    # Corrections first: no frame can be re-analysed without them.
    files = Files(snapshot).select("NOT pruned ORDER BY kind != 'correction'")
    held, damaged, left_bytes = set(), 0, 0
    for file in reporting(files, progress):
        if not holds(folder / file.relative_path, file.sha256):
            # Room is kept for new folders, and for the journal of the update below.
            spare_bytes = 4 * CLUSTER_BYTES + 200 * len(files)
            if free_bytes(folder) < file.size_bytes + spare_bytes:
                left_bytes += file.size_bytes
                continue
            try:
                content = store.files.read(file.sha256)
            except StoreError:  # one bad file must not keep all the others from safety
                damaged += 1
                continue
            put(folder, file.relative_path, content)
        held.add(file.sha256)
    Files(snapshot).mark_pruned(file.sha256 for file in files if file.sha256 not in held)
    tests = snapshot.value("SELECT count(*) FROM tests")
    return Backup(folder, tests, frozenset(held), damaged, left_bytes)
