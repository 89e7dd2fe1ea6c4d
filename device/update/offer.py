"""Choosing the update on a stick, and whether the card has room for it."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from calibration.errors import CodedError
from device.records.destination import size_text
from device.records.room import FIRST_GUESS_BYTES, RESERVE_BYTES
from device.update.bundle import SUFFIX, Bundle, numbers, read_bundle
from device.update.data_copy import copied_bytes
from device.update.layout import Installation

MOST_FILES = 50  # each costs a signature check
# A stick may rightly hold these as well, so any other refusal is told before them.
LEAST_TELLING = ("update_same", "update_older", "update_other_system")


def suitable_bundles(sticks: Iterable[Path], here: Installation) -> list[Bundle]:
    """The newest comes first. Where there is none, it raises the refusal that tells most."""
    if not here.keys.is_file():
        raise CodedError("update_no_key")
    found, refusals = [], []
    with reading_the_stick():
        paths = [path for stick in sticks for path in sorted(stick.iterdir()) if _is_bundle(path)]
        for path in paths[:MOST_FILES]:
            try:
                found.append(read_bundle(path, here))
            except CodedError as error:
                refusals.append(error)
    if not found:
        raise min(refusals, key=_rank, default=CodedError("update_missing"))
    return sorted(found, key=lambda bundle: numbers(bundle.manifest.version), reverse=True)


def changes_since(bundle: Bundle, version: str) -> list[str]:
    changes = bundle.manifest.changes
    newer = sorted((one for one in changes if numbers(one) > numbers(version)), key=numbers)
    return [line for one in reversed(newer) for line in changes[one]]


def require_room(bundle: Bundle, here: Installation) -> None:
    """There must be room for both versions and the data's copy, and then for the self-test."""
    # The archive and its wheels lie side by side only until the version is built.
    program = 2 * bundle.size_bytes + bundle.manifest.installed_bytes
    needed = program + copied_bytes(here.data, here.data_copy) + RESERVE_BYTES + FIRST_GUESS_BYTES
    free = min(shutil.disk_usage(place).free for place in (here.prefix, here.data_copy.parent))
    if free < needed:
        raise CodedError("update_no_room", f"{size_text(needed)} needed, {size_text(free)} free")


@contextmanager
def reading_the_stick() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CodedError("update_unreadable", error.strerror or "") from error


def _is_bundle(path: Path) -> bool:
    """A download that broke off has more after the suffix. A Mac leaves a hidden twin."""
    named = SUFFIX in path.name.lower() and not path.name.startswith(".")
    return named and path.is_file() and not path.is_symlink()


def _rank(error: CodedError) -> int:
    return LEAST_TELLING.index(error.code) if error.code in LEAST_TELLING else -1
