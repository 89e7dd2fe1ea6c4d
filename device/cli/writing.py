"""Writing a command's own files."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from calibration.errors import UnreadableFile


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Makes the folder, and turns whatever the system refuses into a fault."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except FileExistsError as error:
        raise UnreadableFile("cannot_write", f"{error.filename} is not a folder") from error
    except OSError as error:
        detail = f"{error.filename or folder}: {error.strerror or error}"
        raise UnreadableFile("cannot_write", detail) from error


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(rows)
