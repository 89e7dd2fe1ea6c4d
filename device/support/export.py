"""What somebody far away needs to find a fault: the logs and the self-test, and no specimen."""

import json
import platform
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from device import __version__
from device.records.destination import drive_faults, unused_name, write_checked
from device.records.durable import make_folder
from device.records.errors import StoreError
from device.records.room import tests_that_fit
from device.records.store import Store
from device.support.logs import safe_log
from device.support.masking import Mask, stored_ids
from device.update.layout import Installation
from firmware_bridge.errors import HardwareError

Journal = Callable[[], Iterable[str]]

# The audit trail's entries about the instrument. Nothing that a person typed is in their subjects.
EVENTS = (
    *("self_test", "fault", "under_voltage", "overheating", "shut_down", "calibrated"),
    *("clock_doubted", "clock_set_back", "restored", "folder_copied", "store_rebuilt", "repaired"),
    *("update_begun", "update_installed", "update_undone", "update_abandoned"),
)
MOST_EVENTS = 2000


def export_support(
    to: Path,
    facts: Mapping[str, object],
    journal: Journal,
    store: Store | None,
    here: Installation | None,
) -> Path:
    """Writes a new folder in `to`. There is no `store` when the instrument could not start."""
    mask = Mask(stored_ids(store.database) if store else ())
    attempt = here and here.attempt()
    report = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "software": __version__,
        "system": here and here.system,
        "kernel": platform.release(),
        "last_update": attempt and asdict(attempt),
        **_masked(facts, mask),
        **(_records(store, mask) if store else {}),
    }
    try:
        log = "".join(f"{stamp}: {mask(text)}\n" for stamp, text in safe_log(journal()))
    except HardwareError as error:
        log = f"The journal could not be read: {error.detail}\n"
    with drive_faults():
        make_folder(folder := unused_name(to, "holocyte-support-{:03}"))
        write_checked(folder / "log.txt", log.encode(errors="replace"))
        text = json.dumps(report, indent=1, ensure_ascii=False)
        write_checked(folder / "report.json", text.encode(errors="replace"))
    return folder


def _records(store: Store, mask: Mask) -> dict[str, object]:
    """Damage to the records is a reason for the export, so it must not prevent it."""
    entries = store.database.readable(
        f"SELECT at, action, subject FROM audit WHERE action IN {EVENTS}"
        f" ORDER BY seq DESC LIMIT {MOST_EVENTS}"
    )
    events = [[str(at), str(action), mask(str(subject))] for at, action, subject in entries]
    try:
        counts = {"tests": store.tests.count(), "room_for_tests": tests_that_fit(store)}
    except StoreError:
        counts = {}
    return {"device": store.serial, **counts, "events": [" ".join(e).strip() for e in events[::-1]]}


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, Mapping):
        return {key: _masked(one, mask) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(one, mask) for one in value]
    return mask(value) if isinstance(value, str) else value
