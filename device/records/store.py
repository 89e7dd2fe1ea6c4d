"""A data folder, opened. Its parts may be used from any thread, and raise `StoreError`."""

import os
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from device.records.audit import Audit
from device.records.captures import Captures
from device.records.database import DATABASE, Database, coded_faults
from device.records.errors import StoreError
from device.records.files import FILES, Files
from device.records.ledger import Ledger
from device.records.lock import claim
from device.records.pin import Pin
from device.records.site import Site

UNDECIDED = -1  # a folder that is neither simulated nor real yet


class Store:
    """Given `simulated`, it makes the folder if need be and refuses one of the other kind;
    without, it opens an existing folder of either kind. With `create` alone it makes one
    whose kind is left to the first instrument that uses it.

    A `daemon` holds the folder against other daemons, and tidies up after a crash.
    """

    serial: str
    simulated: bool
    _kind: int

    def __init__(
        self,
        folder: Path,
        *,
        simulated: bool | None = None,
        create: bool = False,
        daemon: bool = False,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self.folder = folder.absolute()
        with ExitStack() as opened, coded_faults():
            _prepare(self.folder, create=create or simulated is not None)
            if daemon:
                opened.callback(os.close, claim(self.folder))
            self.database = Database(self.folder)
            opened.callback(self.database.close)
            self.database.migrate()
            self.audit = Audit(self.database, now)
            self._identify(simulated, create)
            self.files = Files(self.database)
            self.tests = Ledger(self.database, self.audit, self.simulated)
            self.fields = Captures(self.database, self.audit, self.files)
            self.site = Site(self.database, self.audit)
            self.pin = Pin(self.site, monotonic)
            if daemon:
                self.files.clear_partial_writes()
                self.tests.interrupt_unfinished()
                self.database.lay_ballast()
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        """How the names of its exports and backups begin."""
        return f"holocyte-{'SIMULATED-' if self.simulated else ''}{self.serial}"

    def renew_serial(self, by: str, action: str) -> None:
        """A serial and a test's number together name one test, among all devices and for ever."""
        self.serial = secrets.token_hex(4)
        with self.database.transaction():
            self.database.insert("folder", serial=self.serial, simulated=self._kind)
            self.audit.log(by, action, self.name)

    def _identify(self, wanted: bool | None, create: bool) -> None:
        rows = self.database.rows("SELECT serial, simulated FROM folder ORDER BY rowid DESC")
        if not (rows or create or wanted is not None):
            raise StoreError("no_store", str(self.folder))
        self.serial, self._kind = rows[0] if rows else ("", UNDECIDED)
        deciding = self._kind == UNDECIDED and wanted is not None
        if deciding:
            self._kind = int(bool(wanted))
        self.simulated = self._kind == 1
        if deciding or not rows:
            self.renew_serial("device", "store_created")
        named = "SELECT 1 FROM audit WHERE action IN ('store_created', 'restored') AND subject = ?"
        if not self.database.value(named, self.name):
            raise StoreError("record_altered", "the folder's serial or kind")
        if wanted not in (None, self.simulated):
            code = "store_simulated" if self.simulated else "store_real"
            raise StoreError(code, str(self.folder))


def _prepare(folder: Path, create: bool) -> None:
    database = folder / DATABASE
    if database.is_file() and database.stat().st_size:
        return
    if (folder / FILES).is_dir():  # starting afresh would hide the loss, and reuse test numbers
        raise StoreError("store_damaged", f"{DATABASE} is missing or empty")
    if not create:
        raise StoreError("no_store", str(folder))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
