"""Check the database, the audit trail, the seal of every record and every stored file."""

import itertools
import sqlite3
from collections.abc import Callable, Iterator

from calibration.errors import CodedError
from device.records.audit import SEALED, digest, select_sealed
from device.records.database import Database, decoding
from device.records.durable import holds
from device.records.errors import StoreError
from device.records.progress import Progress, portion, reporting, unwatched
from device.records.store import Store

PAGE_ROWS = 1000  # one long read would keep the daemon from storing a result

Pages = Callable[[str, str], Iterator[sqlite3.Row]]


def problems(store: Store, progress: Progress = unwatched) -> Iterator[CodedError]:
    """Nothing, for a sound store. It changes nothing, and may run beside the daemon."""
    try:
        require_intact(store.database)
        yield from altered_records(store.database, portion(progress, 0, 0.3))
        for file in reporting(store.files.all_at_hand(), portion(progress, 0.3, 1)):
            sound = holds(store.folder / file.relative_path, file.sha256)
            if not sound and store.files.at_hand(store.files.get(file.sha256)):
                yield StoreError("stored_file_damaged", str(file.relative_path))
    except StoreError as error:
        yield error


def require_intact(database: Database) -> None:
    verdict = database.value("PRAGMA integrity_check(1)")
    if verdict != "ok":
        raise StoreError("store_damaged", verdict.splitlines()[-1])
    if database.rows("PRAGMA foreign_key_check"):
        raise StoreError("store_damaged", "a record refers to one that is missing")


def altered_records(database: Database, progress: Progress = unwatched) -> Iterator[StoreError]:
    # Every entry of the trail is read, and at most one row for each.
    most_rows = 2 * (database.value("SELECT max(seq) FROM audit") or 1)
    read_rows = 0

    def paged(select: str, key: str) -> Iterator[sqlite3.Row]:
        nonlocal read_rows
        sql, after = f"{select} WHERE {key} > ? ORDER BY {key} LIMIT {PAGE_ROWS}", -1
        while rows := database.rows(sql, after):
            progress(min(read_rows / most_rows, 1))
            read_rows += len(rows)
            yield from rows
            with decoding():
                after = rows[-1][key]

    details = itertools.chain(_broken_chain(paged), _broken_seals(database, paged), _site(database))
    return (StoreError("record_altered", detail) for detail in details)


def _broken_chain(paged: Pages) -> Iterator[str]:
    select = "SELECT seq, at, clock_trusted, actor, action, subject, seal, chain FROM audit"
    previous = ""
    for *entry, chain in paged(select, "seq"):
        if digest((previous, *entry)) != chain:
            yield f"audit entry {entry[0]}, or the one before it"
        previous = chain
    if not previous:
        yield "the audit trail is empty"


def _broken_seals(database: Database, paged: Pages) -> Iterator[str]:
    for action, (table, _) in SEALED.items():
        for seal, *row in paged(select_sealed(action), "id"):
            if digest(row) != seal:
                yield f"{table} row {row[0]} has changed"
        for (row_id,) in database.rows(
            f"SELECT CAST(subject AS INTEGER) FROM audit WHERE action = '{action}'"
            f" EXCEPT SELECT id FROM {table}"
        ):
            yield f"{table} row {row_id} is missing"


def _site(database: Database) -> Iterator[str]:
    for (name,) in database.rows(
        "SELECT name FROM site WHERE coalesce((SELECT subject FROM audit"
        " WHERE action = name || '_changed' ORDER BY seq DESC LIMIT 1), '?') NOT IN (value, '')"
    ):
        yield f"the site's {name}"
