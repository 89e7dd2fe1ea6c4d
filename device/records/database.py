"""The SQLite file: its schema version, its transactions, and its faults as coded errors."""

import errno
import json
import os
import shutil
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from device.records.errors import StoreError
from device.records.progress import Progress

DATABASE = "holocyte.sqlite"
MIGRATIONS = Path(__file__).with_name("migrations")
# Even freeing space takes a write. This file is given up when nothing else is left.
BALLAST = "ballast"
BALLAST_BYTES = 8_000_000
BUSY_TIMEOUT_S = 30.0
COPIED_PAGES = 2000  # at a time; between two steps, another process can store a result

_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_SQLITE_CODES = {
    sqlite3.SQLITE_FULL: "disk_full",
    sqlite3.SQLITE_BUSY: "store_busy",
    sqlite3.SQLITE_READONLY: "store_unwritable",
    sqlite3.SQLITE_CANTOPEN: "store_unwritable",
    sqlite3.SQLITE_IOERR: "store_unwritable",
}


def as_json(value: Any) -> str:
    return _JSON.encode(value)


@contextmanager
def coded_faults() -> Iterator[None]:
    """Turn what the card or a damaged file does to us into a `StoreError`."""
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise  # a caller's mistake
    except sqlite3.DatabaseError as error:
        code = _SQLITE_CODES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "store_damaged")
        raise StoreError(code, "" if code == "disk_full" else str(error)) from error
    except UnicodeDecodeError as error:  # SQLite's message quotes the damaged bytes
        raise StoreError("store_damaged", "its schema cannot be decoded") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StoreError("disk_full") from error
        raise StoreError("store_unwritable", error.strerror or "") from error


@contextmanager
def decoding() -> Iterator[None]:
    """SQLite does not notice damage inside a row; parsing the row does."""
    try:
        yield
    except (ValueError, LookupError, TypeError, zlib.error) as error:
        raise StoreError("store_damaged", "a record cannot be decoded") from error


class Database:
    """One connection that any thread may use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        with coded_faults():
            self._connection = sqlite3.connect(
                folder / DATABASE,
                timeout=BUSY_TIMEOUT_S,
                isolation_level=None,
                check_same_thread=False,
            )
        self._connection.row_factory = sqlite3.Row

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def migrate(self) -> None:
        """Bring the schema up to date; each step happens whole or not at all."""
        # WAL can lose the last commits at a power cut; EXTRA also syncs the journal's removal.
        for setting in ("journal_mode = DELETE", "synchronous = EXTRA", "foreign_keys = ON"):
            self.rows(f"PRAGMA {setting}")
        scripts = sorted(MIGRATIONS.glob("*.sql"))
        version = self.value("PRAGMA user_version")
        if version > len(scripts):
            raise StoreError("store_too_new", f"version {version}")
        for number, script in enumerate(scripts[version:], version + 1):
            steps = script.read_text(encoding="utf-8")
            with self._lock, coded_faults():
                self._connection.executescript(
                    f"BEGIN IMMEDIATE; {steps}; PRAGMA user_version = {number}; COMMIT;"
                )

    def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock, coded_faults():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def insert(self, table: str, **columns: Any) -> int:
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks}) RETURNING rowid"
        return int(self.value(sql, *columns.values()))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """When the outermost one ends, all of it is on the card, or none of it."""
        with self._lock, coded_faults():
            if self._connection.in_transaction:
                yield
                return
            if shutil.disk_usage(self.folder).free < BALLAST_BYTES // 4:
                (self.folder / BALLAST).unlink(missing_ok=True)
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._connection.execute("COMMIT")
            finally:
                self._connection.rollback()

    def copy_into(self, other: "Database", progress: Progress) -> None:
        """A consistent copy: it begins again if another process writes meanwhile."""
        with self._lock, coded_faults():
            self._connection.backup(
                other._connection,
                pages=COPIED_PAGES,
                progress=lambda _, left, pages: progress(1 - left / max(pages, 1)),
            )

    def lay_ballast(self) -> None:
        if shutil.disk_usage(self.folder).free > 2 * BALLAST_BYTES:
            with suppress(OSError), (self.folder / BALLAST).open("ab") as file:
                os.posix_fallocate(file.fileno(), 0, BALLAST_BYTES)
