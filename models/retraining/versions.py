"""A site's bead models: numbered sets that never change, and a file naming the active one.

Each is a whole model set, so it outlives an upgrade of the factory's. Number 0 is the factory's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from calibration.errors import CodedError, UnreadableFile
from calibration.publishing import publish
from models.card import CARD, ModelSet, encode_card, load_set

ASSAY = "beads"
FACTORY_VERSION = 0
ACTIVE = "active"


def versions_folder(data: Path) -> Path:
    return data / "models" / ASSAY


def active_set(data: Path | None, assay: str = ASSAY) -> ModelSet:
    """The factory's, unless the site has activated another. A damaged one is never passed over."""
    if data is None or assay != ASSAY:
        return load_set(assay)
    return load_version(data, active_version(data))


def active_version(data: Path) -> int:
    try:
        return int((versions_folder(data) / ACTIVE).read_bytes())
    except FileNotFoundError:
        return FACTORY_VERSION
    except (OSError, ValueError) as error:
        raise UnreadableFile("model_damaged", f"which one is active: {error}") from error


def saved_versions(data: Path) -> list[int]:
    """Oldest first, beginning with the factory's."""
    names = (path.name for path in versions_folder(data).glob("*"))
    return sorted([FACTORY_VERSION, *(int(name) for name in names if name.isdecimal())])


def load_version(data: Path, version: int) -> ModelSet:
    if version == FACTORY_VERSION:
        return load_set(ASSAY)
    return load_set(ASSAY, versions_folder(data) / f"{version:04}")


def save_version(data: Path, model_set: ModelSet, **history: Any) -> int:
    """Keep a set under the next number, with `history` on its card. It is not yet active."""
    root, version = versions_folder(data), saved_versions(data)[-1] + 1
    site = {**history, "version": version, "replaces": active_version(data)}
    saved = replace(model_set, card={**model_set.card, "name": f"site-{version}", "site": site})
    files = {**saved.files, CARD: encode_card(saved)}
    with _writing():
        publish(root, {f"{version:04}/{name}": content for name, content in files.items()})
    return version


def activate(data: Path, version: int) -> None:
    """One rename, so a kill leaves either the old model active or the new one."""
    if version not in saved_versions(data):
        raise CodedError("no_such_model", f"number {version}")
    load_version(data, version)
    with _writing():
        publish(versions_folder(data), {ACTIVE: f"{version}\n".encode()})


def previous_version(data: Path) -> int:
    """The model that the active one replaced, or the factory's where either is damaged."""
    try:
        if active_version(data) == FACTORY_VERSION:
            raise CodedError("no_such_model", "the factory's is active, and none is earlier")
        version = int(active_set(data).card["site"]["replaces"])
        load_version(data, version)
    except UnreadableFile:
        return FACTORY_VERSION
    return version


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CodedError("model_not_saved", error.strerror or "") from error
