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


class Store:
    """Given `simulated`, it makes the folder if need be and refuses one of the other kind;
    without, it opens an existing folder of either kind.

    A `daemon` holds the folder against other daemons, and tidies up after a crash.
    """

    def __init__(
        self,
        folder: Path,
        *,
        simulated: bool | None = None,
        daemon: bool = False,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self.folder = folder.absolute()
        with ExitStack() as opened, coded_faults():
            _prepare(self.folder, create=simulated is not None)
            if daemon:
                opened.callback(os.close, claim(self.folder))
            self.database = Database(self.folder)
            opened.callback(self.database.close)
            self.database.migrate()
            self.audit = Audit(self.database, now)
            self.serial, self.simulated = self._identity(simulated)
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

    def _identity(self, wanted: bool | None) -> tuple[str, bool]:
        """The serial tells this folder's exports and backups from another device's."""
        if not self.database.value("SELECT count(*) FROM folder"):
            if wanted is None:
                raise StoreError("no_store", str(self.folder))
            with self.database.transaction():
                serial = secrets.token_hex(4)
                self.database.insert("folder", serial=serial, simulated=wanted)
                self.audit.log("device", "store_created", _describe(serial, wanted))
        serial, simulated = self.database.rows("SELECT serial, simulated FROM folder")[0]
        if wanted not in (None, simulated):
            raise StoreError("store_simulated" if simulated else "store_real", str(self.folder))
        return serial, bool(simulated)


def _describe(serial: str, simulated: bool) -> str:
    return f"{serial} {'simulated' if simulated else 'real'}"


def _prepare(folder: Path, create: bool) -> None:
    database = folder / DATABASE
    if database.is_file() and database.stat().st_size:
        return
    if (folder / FILES).is_dir():  # starting afresh would hide the loss, and reuse test numbers
        raise StoreError("store_damaged", f"{DATABASE} is missing or empty")
    if not create:
        raise StoreError("no_store", str(folder))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
