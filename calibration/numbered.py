"""Numbered folders that never change, and a file naming the active one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from calibration.errors import CodedError
from calibration.publishing import publish

ACTIVE = "active"


@dataclass(frozen=True)
class NumberedFolders:
    """Each write is one rename, so a power cut leaves all of it or none.

    One that fails raises the code `not_saved`.
    """

    root: Path
    not_saved: str

    def numbers(self) -> list[int]:
        """Oldest first."""
        return sorted(int(path.name) for path in self.root.glob("*") if path.name.isdecimal())

    def next_number(self) -> int:
        return max(self.numbers(), default=0) + 1

    def folder(self, number: int) -> Path:
        return self.root / f"{number:04}"

    def active(self) -> int | None:
        """None until one is activated. A damaged file raises `OSError` or `ValueError`."""
        try:
            return int((self.root / ACTIVE).read_bytes())
        except FileNotFoundError:
            return None

    def add(self, number: int, files: Mapping[str, bytes]) -> None:
        folder = self.folder(number).name
        self._write({f"{folder}/{name}": content for name, content in files.items()})

    def activate(self, number: int) -> None:
        self._write({ACTIVE: f"{number}\n".encode()})

    def _write(self, files: Mapping[str, bytes]) -> None:
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            publish(self.root, files)
        except OSError as error:
            raise CodedError(self.not_saved, error.strerror or "") from error
