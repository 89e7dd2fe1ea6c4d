"""What makes the instrument or its history uncertain, and so makes the controls due.

Each such event is an entry of the audit trail, so its order against a control needs no clock.
"""

import functools
import logging
import sqlite3
from collections import defaultdict
from pathlib import Path

from calibration.numbered import saved_calibrations
from device.records.audit import CLOCK_SET_BACK, DAMAGE_FOUND, DEVICE, REPAIRED, Audit
from device.records.database import Database
from device.records.errors import Damage, StoreError
from device.records.identity import COPIED, REBUILT, RESTORED, Identity, fingerprint
from device.records.schema import sealed_tables
from device.records.site import Site

# Damage that a command met. The daemon takes it into the trail: a command that only reads must
# not write to a database that is damaged.
DAMAGE_NOTE = "damage-found"
HOME = "home"
FOREIGN = "foreign_calibrations"
CLOCK = "controls_clock_set_back"
EVENTS = {
    RESTORED: "controls_restored",
    COPIED: "controls_restored",
    "update_undone": "controls_update_undone",
    "update_installed": "controls_updated",
    DAMAGE_FOUND: "controls_after_damage",
    REBUILT: "controls_after_damage",
    "calibrated": "controls_new_calibration",
    "calibration_rolled_back": "controls_new_calibration",
    CLOCK_SET_BACK: CLOCK,  # last, so that it hides no other: it alone leaves a calibrator valid
}
RECENT_ENTRIES = 1500  # more than a busy day makes, and read in some milliseconds


class Uncertainty:
    def __init__(self, database: Database, audit: Audit, site: Site, identity: Identity) -> None:
        self._database = database
        self._audit = audit
        self._site = site
        self._identity = identity
        self._note = database.folder / DAMAGE_NOTE

    def since(self, test_id: int) -> str | None:
        """The fault's code, if something since that test began stops it vouching for others."""
        if not self.record_damage():
            return EVENTS[DAMAGE_FOUND]
        began = self._audit.last_seq("test_started", str(test_id))
        happened = (code for action, code in EVENTS.items() if self._audit.last_seq(action) > began)
        return next(happened, None)

    def calibration_is_foreign(self, number: int) -> bool:
        """Whether it was made before the folder came to this instrument."""
        return bool(number <= self._site.get(FOREIGN, 0))

    def needs_repair(self) -> bool:
        """Whether damage was found that has been neither repaired nor accepted."""
        if not self.record_damage():
            return True
        sql = "SELECT subject FROM audit WHERE action = ? AND seq > ?"
        found = self._database.rows(sql, DAMAGE_FOUND, self._audit.last_seq(REPAIRED))
        return bool(found and {subject for (subject,) in found} - self._site.written_off())

    def record_damage(self) -> bool:
        """Put what was noticed into the trail, once until the next repair. False if that failed."""
        audit = self._audit
        try:
            if noted := self._note.exists():
                lines = self._note.read_text("utf-8", "replace").splitlines()
                audit.noticed.update(Damage("record_altered", line) for line in lines)
            noticed = set(audit.noticed)
            accepted = self._site.written_off() if noticed else set()
            for detail in sorted({damage.detail for damage in noticed} - accepted):
                if audit.last_seq(DAMAGE_FOUND, detail) <= audit.last_seq(REPAIRED):
                    logging.getLogger(__name__).error("Damaged: %s", detail)
                    audit.log(DEVICE, DAMAGE_FOUND, detail)
            audit.noticed -= noticed
            if noted:
                self._note.unlink()
        except (StoreError, OSError):
            return False
        return True

    def leave_note(self) -> None:
        """Hand the damage that was noticed, and is not yet in the trail, to the daemon."""
        if not self._audit.noticed:
            return
        try:
            earlier = self._note.read_text("utf-8", "replace") if self._note.exists() else ""
            details = {*earlier.splitlines(), *(damage.detail for damage in self._audit.noticed)}
            self._note.write_text("".join(f"{detail}\n" for detail in sorted(details)), "utf-8")
        except OSError as error:
            logging.getLogger(__name__).error("The damage could not be noted: %s", error.strerror)

    def settle_in(self, folder: Path, board: str, *, restored: bool = False) -> None:
        """Remember where the folder lives. A copy takes a new serial, as its original may go on.

        Another board, or another path, is another instrument. A copy that was put back in the same
        place shows only in the folder's inode.
        """
        here = [fingerprint(f"{board} {folder.resolve()}"), folder.stat().st_ino]
        before = self._site.get(HOME)
        if before == here or self._identity.kind < 0:
            return
        with self._database.transaction():
            if before and not restored:
                self._identity.renew(DEVICE, COPIED)
            if before[0] != here[0] if before else restored:
                numbers = saved_calibrations(self._database.folder).numbers()
                self._site.put(FOREIGN, max(numbers, default=0), DEVICE)
            self._site.put(HOME, here, DEVICE)

    def review_recent(self) -> None:
        """Notice damage that hides a recent record, such as a failed control, from the indexes."""
        audit, tables, recent = self._audit, sealed_tables(), defaultdict(list)
        last_of = functools.cache(audit.last_seq)  # which reads all entries of the action
        newest = self._database.value("SELECT max(seq) FROM audit") or 0
        for entry, sound in audit.after(max(0, newest - RECENT_ENTRIES)):
            seq, action, subject = entry["seq"], entry["action"], entry["subject"]
            if sound and min(last_of(action), audit.last_seq(action, subject)) < seq:
                audit.noticed.add(Damage("store_damaged", "the index of the audit trail"))
            # Rows that name files are large, and no control's status depends on them.
            if sound and action in tables and not tables[action].files:
                recent[action].append(int(subject))
        for action, row_ids in recent.items():
            rows = filter(None, audit.sealed_rows(action, row_ids).values())
            self._review_indexes(tables[action].table, list(rows))
        if newest < max(map(last_of, (*tables, *EVENTS))):
            raise StoreError("store_damaged", "the end of the audit trail is lost")

    def _review_indexes(self, table: str, rows: list[sqlite3.Row]) -> None:
        for index in self._database.rows(f"PRAGMA index_list({table})"):
            keys = self._database.rows(f"PRAGMA index_info({index['name']})")
            names = ["id", *(key["name"] for key in keys)]
            condition = " AND ".join(f"{name} IS ?" for name in names)
            sql = f"SELECT 1 FROM {table} INDEXED BY {index['name']} WHERE {condition}"
            if not all(self._database.value(sql, *(row[name] for name in names)) for row in rows):
                self._audit.noticed.add(Damage("store_damaged", f"an index of {table}"))
