"""A data folder, opened. Its parts may be used from any thread, and raise `StoreError`."""

import os
import re
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from device.records import schema
from device.records.arrival import move_in
from device.records.audit import DEVICE, Audit
from device.records.captures import Captures
from device.records.database import DATABASE, Database, coded_faults
from device.records.errors import StoreError
from device.records.files import FILES, Files
from device.records.identity import CREATED, UNDECIDED, Identity
from device.records.ledger import Ledger
from device.records.lock import claim
from device.records.migration import checked_version, migrate
from device.records.people import People
from device.records.pin import Attempts, Pin
from device.records.secret_file import Secrets
from device.records.site import Site
from device.records.site_folders import numbered_in
from device.records.uncertainty import Uncertainty
from firmware_bridge.board import board_serial

BACKUP_NOTE = "BACKUP.txt"
_BACKUP_NAME = re.compile(r"holocyte-.*-backup(-\d+)?")  # all that marks one of the first release


def is_backup(folder: Path) -> bool:
    return (folder / BACKUP_NOTE).exists() or bool(_BACKUP_NAME.fullmatch(folder.resolve().name))


class Store:
    """Given `simulated`, it makes the folder if need be and refuses one of the other kind;
    without, it opens an existing folder of either kind. With `create` alone it makes one
    whose kind is left to the first instrument that uses it.

    A `daemon` holds the folder against other daemons, tidies up after a crash, and notices that
    the folder has moved. A backup, like a write-protected folder, is always `read_only`.
    """

    def __init__(
        self,
        folder: Path,
        *,
        simulated: bool | None = None,
        create: bool = False,
        daemon: bool = False,
        read_only: bool = False,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
        monotonic: Callable[[], float] = time.monotonic,
        board: Callable[[], str] = board_serial,
    ) -> None:
        self.folder = folder.absolute()
        with ExitStack() as opened, coded_faults():
            _prepare(self.folder, create=create or simulated is not None)
            self.is_backup = is_backup(self.folder)
            if self.is_backup and (daemon or create):
                raise StoreError("store_is_copy", str(self.folder))
            protected = not (daemon or os.access(self.folder, os.W_OK))
            self.read_only = read_only or self.is_backup or protected
            if daemon:
                opened.callback(os.close, claim(self.folder))
                move_in(self.folder)
            self.database = _open(self.folder, self.read_only, opened)
            self.audit = Audit(self.database, now)
            self.identity = Identity(self.database, self.audit)
            self._identify(simulated, create)
            self.files = Files(self.database)
            self.site = Site(self.database, self.audit)
            self.tests = Ledger(self.database, self.audit, self.identity, self.site)
            self.fields = Captures(self.database, self.audit, self.files)
            self.secrets = Secrets(self.database)
            attempts = Attempts(self.secrets, monotonic)
            self.pin = Pin(self.secrets, self.audit, attempts)  # until a supervisor is named
            self.people = People(self.site, self.secrets, self.audit, attempts)
            self.uncertainty = Uncertainty(self.database, self.audit, self.site, self.identity)
            if daemon:
                self._take_over(board())
            if not (self.is_backup or protected):
                opened.callback(self.uncertainty.leave_note)
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def reopen(self) -> None:
        """Take up the database that a repair has put in place of the open one."""
        self.database.reopen()
        self.audit.noticed.clear()
        self.identity.load()
        self.tests.interrupt_unfinished()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def serial(self) -> str:
        """The serial of the tests that begin from now on. Each record has its own `device`."""
        return self.identity.serial

    @property
    def simulated(self) -> bool:
        return self.identity.kind == 1

    @property
    def name(self) -> str:
        """How the names of its exports and backups begin."""
        return self.identity.name

    def _identify(self, wanted: bool | None, create: bool) -> None:
        identity = self.identity
        if not identity.names and self.database.value("SELECT 1 FROM tests"):
            raise StoreError("store_damaged", "it has lost its serial")
        if not (identity.names or create or wanted is not None):
            raise StoreError("no_store", str(self.folder))
        deciding = identity.kind == UNDECIDED and wanted is not None
        if deciding:
            identity.kind = int(bool(wanted))
        if deciding or not identity.names:
            identity.renew(DEVICE, CREATED)
        if wanted not in (None, self.simulated):
            code = "store_simulated" if self.simulated else "store_real"
            raise StoreError(code, str(self.folder))

    def _take_over(self, board: str) -> None:
        self.database.require_safe_to_write()
        self.files.clear_partial_writes()
        for saved in numbered_in(self.folder):
            saved.seal()
        self.uncertainty.review_recent()
        self.uncertainty.settle_in(self.folder, board)
        self.tests.interrupt_unfinished()
        self.database.lay_ballast()


def _open(folder: Path, read_only: bool, opened: ExitStack) -> Database:
    """An older database that must not be written is brought up to date in a scratch copy."""
    database = opened.enter_context(closing(Database(folder, read_only=read_only)))
    if not read_only:
        database.make_durable()
    elif checked_version(database) == len(schema.STEPS):
        return database
    else:
        original, database = database, opened.enter_context(closing(Database(folder, scratch=True)))
        original.copy_into(database)
    migrate(database)
    Secrets(database).take_from_database()
    database.read_only = read_only
    return database


def _prepare(folder: Path, create: bool) -> None:
    database = folder / DATABASE
    if database.is_file() and database.stat().st_size:
        return
    if (folder / FILES).is_dir():  # starting afresh would hide the loss, and reuse test numbers
        raise StoreError("store_damaged", f"{DATABASE} is missing or empty")
    if not create:
        raise StoreError("no_store", str(folder))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
