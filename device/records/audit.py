"""The append-only audit trail, which is also how a wrong clock is noticed.

Each entry's `chain` hashes it with the one before, and its `seal` hashes the row that it made,
so `holocyte verify` finds a changed or missing entry or record. It holds no specimen ID.
"""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from device.records.database import Database, as_json, decoding
from device.records.errors import StoreError
from firmware_bridge.clock import EARLIEST

SLACK = timedelta(minutes=2)  # a small correction of the clock is not a fault

# A seal covers these columns for ever, whatever a later migration adds.
SEALED = {
    "test_started": ("tests", "id, started, clock_trusted, software, assay, kind, search, details"),
    "field_captured": ("fields", "id, test_id, slide, captured, frame, reference, dark, details"),
    "field_analysed": ("analyses", "id, reason, patches, findings"),
    "result_issued": ("results", "id, result"),
    "test_voided": ("voids", "id, at, actor, reason"),
    "test_reanalysed": ("reanalyses", "id, test_id, at, actor, details"),
    "cell_labelled": ("labels", "id, field_id, object, label, actor, at"),
    "labels_imported": (
        "imports",
        "id, batch, frame, reference, dark, patches, actor, at, details",
    ),
}


def digest(values: Iterable[Any]) -> str:
    plain = [value.hex() if isinstance(value, bytes) else value for value in values]
    return hashlib.sha256(as_json(plain).encode()).hexdigest()


def select_sealed(action: str) -> str:
    """The query for rows of the action's table, each led by its seal from the trail."""
    table, columns = SEALED[action]
    return (
        f"SELECT (SELECT seal FROM audit WHERE action = '{action}'"
        f" AND subject = CAST(id AS TEXT)), {columns} FROM {table}"
    )


@dataclass(frozen=True)
class Entry:
    seq: int
    at: str
    clock_trusted: bool
    actor: str
    action: str
    subject: str


class Audit:
    def __init__(self, database: Database, now: Callable[[], datetime]) -> None:
        self._database = database
        self._now = now

    def timestamp(self) -> str:
        return self._now().astimezone(UTC).isoformat(timespec="seconds")

    def clock_doubt(self) -> str | None:
        """A fault's code while the time must be asked for. It holds until `confirm_clock`."""
        now = self._now()
        if now < EARLIEST:
            return "clock_unset"
        for last in self.entries(limit=1):
            with decoding():
                if now < datetime.fromisoformat(last.at) - SLACK:
                    return "clock_backwards"
            if not last.clock_trusted:
                return "clock_unconfirmed"
        return None

    def doubt_clock(self) -> None:
        """For a start without a battery clock, when the time is stale but looks plausible."""
        self._append("device", "clock_doubted", "", trusted=False)

    def confirm_clock(self, by: str) -> None:
        """The operator has set the time, or says that it is right."""
        if self._now() < EARLIEST:
            raise StoreError("clock_unset")
        self._append(by, "clock_confirmed", "", trusted=True)

    def log(self, by: str, action: str, subject: str = "") -> None:
        self._append(by, action, subject, self.clock_doubt() is None)

    def insert_sealed(self, by: str, action: str, **columns: Any) -> int:
        """Add a row to the action's table, and the entry that vouches for it. Returns its id."""
        table, sealed = SEALED[action]
        with self._database.transaction():
            row_id = self._database.insert(table, **columns)
            (row,) = self._database.rows(f"SELECT {sealed} FROM {table} WHERE id = ?", row_id)
            self._append(by, action, str(row_id), self.clock_doubt() is None, digest(row))
        return row_id

    def require_sealed(self, row_ids: list[int], *actions: str) -> None:
        """A flipped bit can leave a row readable and its result wrong, so reads check it too."""
        for action in actions:
            sql = f"{select_sealed(action)} WHERE id IN (SELECT value FROM json_each(?))"
            for seal, *row in self._database.rows(sql, as_json(row_ids)):
                if digest(row) != seal:
                    detail = f"{SEALED[action][0]} row {row[0]} has changed"
                    raise StoreError("record_altered", detail)

    def entries(self, limit: int = 100, before: int = 2**62) -> list[Entry]:
        """Newest first."""
        rows = self._database.rows(
            "SELECT seq, at, clock_trusted, actor, action, subject FROM audit"
            " WHERE seq < ? ORDER BY seq DESC LIMIT ?",
            before,
            limit,
        )
        return [Entry(seq, at, bool(trusted), *rest) for seq, at, trusted, *rest in rows]

    def _append(
        self, by: str, action: str, subject: str, trusted: bool, seal: str | None = None
    ) -> None:
        with self._database.transaction():
            last = self._database.rows("SELECT seq, chain FROM audit ORDER BY seq DESC LIMIT 1")
            seq, chain = last[0] if last else (0, "")
            entry = (seq + 1, self.timestamp(), int(trusted), by, action, subject, seal)
            self._database.rows(
                "INSERT INTO audit (seq, at, clock_trusted, actor, action, subject, seal, chain)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *entry,
                digest((chain, *entry)),
            )
