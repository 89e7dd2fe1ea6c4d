"""The journal, reduced to what cannot hold a specimen ID.

The service knows IDs, and a library or an uncaught error may print one in any form. So none of its
lines is copied: only the parts of known kinds of line are kept, and any other line is withheld.
The kernel, systemd and the updater are never told an ID, so their lines are kept whole.
"""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from device import faults

WITHHELD = "(withheld)"
_TEST = r"(?:T|SIM)\d{6,}"
_ERROR = r"(?:[a-z_]+\.)*[A-Z][A-Za-z]*(?:Error|Exception|Warning|Interrupt|Exit)"
# Only the part that matches is kept.
_SHAPES = re.compile(
    "|".join(
        (
            rf"{_TEST} (?:specimen|calibrator|[a-z]+_control)(?= )",  # without its outcome
            r"Traceback \(most recent call last\):",
            r' *File "/(?:opt/holocyte|usr/lib)/[\w./-]+\.py", line \d+,? in [\w<>]+$',
            rf"{_ERROR}(?: in$|(?=:)|$)",
            rf"file:///opt/holocyte/[\w./-]+\.qml:\d+(?::\d+)?(?:: {_ERROR}(?=:))?",
            r"\[[\d:.]+\] \[\d+\] +(?:WARN|ERROR|FATAL) \w+ \w+\.cpp:\d+",  # libcamera
            r"Fatal Python error(?=:)",
            r"The audit trail lacks",
            r"The damage could not be noted",
            r"The holder could not be looked into",
            r"A scan that may have lost keys was dropped",
            r"Damaged(?=:)",
        )
    ),
    re.ASCII,
)
_FAULT = re.compile(rf"((?:Halted by )?([a-z_]+)(?: in {_TEST})?):.*", re.ASCII)


def safe_log(journal: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each line's time and source, and its text. `journal` is the output of journalctl as JSON."""
    lines = (line for entry in journal for line in _lines(entry))
    for withheld, run in itertools.groupby(lines, lambda line: line[1] == WITHHELD):
        if withheld:
            (stamp, _), *others = run
            yield stamp, WITHHELD + (f" ×{len(others) + 1}" if others else "")
        else:
            yield from run


def _lines(text: str) -> Iterator[tuple[str, str]]:
    try:
        entry = json.loads(text)
        moment = datetime.fromtimestamp(int(entry["__REALTIME_TIMESTAMP"]) / 1e6, UTC)
    except (ValueError, KeyError, OverflowError):  # a power cut can tear the journal's end
        return
    source, message = _source(entry), entry.get("MESSAGE")
    stamp = f"{moment:%Y-%m-%d %H:%M:%S} {str(entry.get('_BOOT_ID'))[:6]} {source}"
    for line in message.splitlines() if isinstance(message, str) else [WITHHELD]:
        yield stamp, _reduced(line) if source == "service" else line


def _source(entry: Mapping[str, Any]) -> str:
    """The journal itself sets the fields that begin with an underscore, so none can be feigned."""
    if entry.get("_TRANSPORT") == "kernel":
        return "kernel"
    if entry.get("_PID") == "1":
        return "systemd"
    return "update" if str(entry.get("_SYSTEMD_UNIT")).startswith("holocyte-update") else "service"


def _reduced(line: str) -> str:
    if fault := _FAULT.fullmatch(line):
        for area, known in faults.areas().items():
            if any(one.code == fault[2] for one in known):
                # The hardware's details come from `firmware_bridge`, which never sees a record.
                return line if area == "hardware" else fault[1]
    return shape[0] if (shape := _SHAPES.match(line)) else WITHHELD
