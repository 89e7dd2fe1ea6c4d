"""Tests: begun, given one result, perhaps voided, never changed or erased."""

import functools
import json
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any

from device.records.audit import Audit
from device.records.database import Database, as_json, decoding
from device.records.entries import (
    MAX_REASON,
    Kind,
    Order,
    Reason,
    Record,
    Result,
    Void,
    record_name,
    require_text,
)
from device.records.errors import StoreError
from device.records.lock import is_claimed

_RECORDS = (
    "SELECT tests.*, result, voids.at, voids.actor, voids.reason FROM tests"
    " LEFT JOIN results USING (id) LEFT JOIN voids USING (id)"
)
_BEYOND_LAST = 2**62


@functools.cache
def software_version() -> str:
    from importlib import metadata  # slow to import, and only a writer needs it

    return metadata.version("holocyte")


def _searchable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _interrupted() -> Result:
    return Result("interrupted", Reason.of("test_interrupted"))


class Ledger:
    def __init__(self, database: Database, audit: Audit, simulated: bool) -> None:
        self._database = database
        self._audit = audit
        self._simulated = simulated

    def begin(self, order: Order) -> Record:
        typed = [order.specimen_id, order.operator, order.marker, order.lot]
        words = [require_text(text) for text in typed if text is not None]
        with self._database.transaction():
            test_id = 1 + (self._database.value("SELECT max(id) FROM tests") or 0)
            started = self._audit.timestamp()
            words.append(record_name(test_id, self._simulated))
            words.append(datetime.fromisoformat(started).astimezone().date().isoformat())
            self._audit.insert_sealed(
                order.operator,
                "test_started",
                id=test_id,
                started=started,
                clock_trusted=self._audit.clock_doubt() is None,
                software=software_version(),
                assay=order.assay,
                kind=order.kind,
                search=_searchable("\n".join(words)),
                details=as_json(asdict(order)),
            )
        return self.get(test_id)

    def issue(self, test_id: int, result: Result) -> Record:
        """Show a result only after this has returned: it is on the card by then."""
        operator = self.get(test_id).order.operator
        self._audit.insert_sealed(
            operator, "result_issued", id=test_id, result=as_json(asdict(result))
        )
        return self.get(test_id)

    def interrupt_unfinished(self) -> None:
        """Close the tests that a crash, a power cut or a full card left open."""
        for (test_id,) in self._database.rows("SELECT id FROM tests EXCEPT SELECT id FROM results"):
            self._audit.insert_sealed(
                "device", "result_issued", id=test_id, result=as_json(asdict(_interrupted()))
            )

    def void(self, test_id: int, reason: str, by: str) -> Record:
        require_text(reason, MAX_REASON)
        with self._database.transaction():
            if self.get(test_id).void:
                raise StoreError("already_voided")
            at = self._audit.timestamp()
            self._audit.insert_sealed(by, "test_voided", id=test_id, at=at, actor=by, reason=reason)
            # The report that went out no longer tells the truth, so the next export repeats it.
            self._database.rows("DELETE FROM exported WHERE id = ?", test_id)
        return self.get(test_id)

    def get(self, test_id: int) -> Record:
        for record in self._select("WHERE id = ?", max(0, min(test_id, _BEYOND_LAST))):
            return record
        raise StoreError("no_such_test", str(test_id))

    def count(self) -> int:
        return int(self._database.value("SELECT count(*) FROM tests"))

    def history(self, search: str = "", before: int | None = None, limit: int = 50) -> list[Record]:
        """Newest first; for the next page, `before` is the last id of this one.

        `search` is part of a specimen ID, operator, marker, lot, test name or date, in any case.
        """
        return self._select(
            "WHERE id IN (SELECT id FROM tests INDEXED BY tests_search"
            " WHERE id < ? AND instr(search, ?) ORDER BY id DESC LIMIT ?) ORDER BY id DESC",
            _BEYOND_LAST if before is None else before,
            _searchable(search),
            limit,
        )

    def all(self, search: str = "") -> Iterator[Record]:
        """Oldest first, read in pages so that the daemon is never kept waiting."""
        after = 0
        while page := self._select(
            "WHERE id > ? AND instr(search, ?) ORDER BY id LIMIT 500", after, _searchable(search)
        ):
            yield from page
            after = page[-1].id

    def controls(self, assay: str, kind: Kind, limit: int = 20) -> list[Record]:
        """The finished runs of one control that were not voided, newest first."""
        return self._select(
            "WHERE assay = ? AND kind = ? AND result IS NOT NULL AND voids.id IS NULL"
            " ORDER BY tests.id DESC LIMIT ?",
            assay,
            kind,
            limit,
        )

    def add_reanalysis(self, test_id: int, details: Mapping[str, Any], by: str) -> None:
        """Kept beside the result that was issued, which stands."""
        details = {"software": software_version(), **details}
        self._audit.insert_sealed(
            by,
            "test_reanalysed",
            test_id=test_id,
            at=self._audit.timestamp(),
            actor=by,
            details=as_json(details),
        )

    def reanalyses(self, test_id: int) -> list[dict[str, Any]]:
        sql = "SELECT at, actor, details FROM reanalyses WHERE test_id = ? ORDER BY id"
        rows = self._database.rows(sql, test_id)
        with decoding():
            return [{"at": at, "by": by, **json.loads(details)} for at, by, details in rows]

    def unexported(self) -> list[int]:
        sql = "SELECT id FROM results EXCEPT SELECT id FROM exported ORDER BY id"
        return [test_id for (test_id,) in self._database.rows(sql)]

    def mark_exported(self, test_ids: Iterable[int], by: str, export: str) -> None:
        with self._database.transaction():
            for test_id in test_ids:
                self._database.rows("INSERT OR IGNORE INTO exported VALUES (?)", test_id)
            self._audit.log(by, "exported", export)

    def _select(self, clauses: str, *values: Any) -> list[Record]:
        rows = self._database.rows(f"{_RECORDS} {clauses}", *values)
        sealed = ("test_started", "result_issued", "test_voided")
        self._audit.require_sealed([row[0] for row in rows], *sealed)
        with decoding():
            return [self._record(row) for row in rows]

    def _record(self, row: sqlite3.Row) -> Record:
        result = None
        if row["result"] is not None:
            result = _result(**json.loads(row["result"]))
        elif not is_claimed(self._database.folder):
            result = _interrupted()  # as the daemon will store when it next starts
        void = row["at"] and Void(row["actor"], datetime.fromisoformat(row["at"]), row["reason"])
        return Record(
            row["id"],
            datetime.fromisoformat(row["started"]),
            bool(row["clock_trusted"]),
            self._simulated,
            row["software"],
            Order(**json.loads(row["details"])),
            result,
            void,
        )


def _result(reason: Any, difference_interval: Any, **rest: Any) -> Result:
    return Result(
        reason=reason and Reason(**reason),
        difference_interval=difference_interval and tuple(difference_interval),
        **rest,
    )
