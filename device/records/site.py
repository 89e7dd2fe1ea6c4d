"""What a site sets up: operators, markers, bead lots and settings. Every change is audited."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from device.records.audit import Audit
from device.records.database import Database, as_json, decoding
from device.records.entries import require_text

FACTORY_MARKERS = ("HER2", "EpCAM", "EGFR")


@dataclass(frozen=True)
class Lot:
    """Usable up to and including the day that it `expires`."""

    name: str
    expires: date


class Site:
    """Removing a name only takes it off the lists: each test keeps its own copy."""

    def __init__(self, database: Database, audit: Audit) -> None:
        self._database = database
        self._audit = audit

    def operators(self) -> list[str]:
        return list(self.get("operators", []))

    def add_operator(self, name: str, by: str) -> None:
        self.put("operators", list(dict.fromkeys([*self.operators(), require_text(name)])), by)

    def remove_operator(self, name: str, by: str) -> None:
        self.put("operators", [other for other in self.operators() if other != name], by)

    def markers(self) -> list[str]:
        return list(self.get("markers", FACTORY_MARKERS))

    def add_marker(self, name: str, by: str) -> None:
        self.put("markers", list(dict.fromkeys([*self.markers(), require_text(name)])), by)

    def remove_marker(self, name: str, by: str) -> None:
        self.put("markers", [other for other in self.markers() if other != name], by)

    def lot(self) -> Lot | None:
        """The lot in use. Earlier ones are in the audit trail."""
        stored = self.get("lot")
        return Lot(stored["name"], date.fromisoformat(stored["expires"])) if stored else None

    def use_lot(self, lot: Lot, by: str) -> None:
        self.put("lot", {"name": require_text(lot.name), "expires": lot.expires.isoformat()}, by)

    def settings(self) -> dict[str, Any]:
        """Only what the site has changed; the defaults belong to the rules that use them."""
        return dict(self.get("settings", {}))

    def change_settings(self, changes: Mapping[str, Any], by: str) -> None:
        self.put("settings", self.settings() | dict(changes), by)

    def get(self, name: str, default: Any = None) -> Any:
        stored = self._database.value("SELECT value FROM site WHERE name = ?", name)
        with decoding():
            return default if stored is None else json.loads(stored)

    def put(self, name: str, value: Any, by: str, *, secret: bool = False) -> None:
        """Keep any JSON under a name. The audit trail shows the value unless it is secret."""
        with self._database.transaction():
            self._database.rows("INSERT OR REPLACE INTO site VALUES (?, ?)", name, as_json(value))
            self._audit.log(by, f"{name}_changed", "" if secret else as_json(value))

    def changed_since(self, name: str, test_id: int) -> bool:
        """Whether `name` was put after that test began, whatever the clock said."""
        return bool(
            self._database.value(
                "SELECT (SELECT max(seq) FROM audit WHERE action = ?) >"
                " (SELECT seq FROM audit WHERE action = 'test_started' AND subject = ?)",
                f"{name}_changed",
                str(test_id),
            )
        )
