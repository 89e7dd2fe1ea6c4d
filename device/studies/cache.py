"""Results on disk, each filed under what it was computed from, so that a study resumes."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

REVISION = 2  # raise it when a method changes, so that no old result is taken for a new one

Arrays = dict[str, NDArray[Any]]


def digest(*parts: object) -> str:
    """Arrays and bytes count by their content, anything else by its `repr`."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            total.update(repr((part.shape, part.dtype.str)).encode() + part.tobytes())
        else:
            total.update(part if isinstance(part, bytes) else repr(part).encode())
        total.update(b"\0")
    return total.hexdigest()[:24]


@dataclass(frozen=True)
class Cache:
    folder: Path

    def path(self, kind: str, key: str) -> Path:
        return self.folder / kind / f"{REVISION}-{key}"

    def arrays(self, kind: str, key: str, make: Callable[[], Mapping[str, Any]]) -> Arrays:
        """What `make` returns, made only if no readable copy is on disk."""
        path = self.path(kind, key).with_suffix(".npz")
        try:
            with path.open("rb") as file:
                return dict(np.load(file))
        except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            path.parent.mkdir(parents=True, exist_ok=True)
        made: dict[str, Any] = {name: np.asarray(value) for name, value in make().items()}
        partial = path.with_suffix(f".{os.getpid()}.npz")
        np.savez_compressed(partial, **made)
        partial.replace(path)
        return made
