"""Frames, their corrections and classifier patches, each named by its SHA-256."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from device.records.database import BALLAST_BYTES, Database, as_json, coded_faults
from device.records.durable import PARTIAL, make_folder, write_durably
from device.records.errors import StoreError

FILES = "files"
SUFFIXES = {"frame": ".tif", "correction": ".tif", "patches": ".npz"}


@dataclass(frozen=True)
class StoredFile:
    sha256: str
    kind: str
    size_bytes: int
    pruned: bool = False

    @property
    def relative_path(self) -> Path:
        """The same in a data folder and in a backup."""
        return Path(FILES, self.sha256[:2], self.sha256 + SUFFIXES[self.kind])


class Files:
    """A file is written first and registered after, so the database never names a missing one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def write(self, kind: str, content: bytes) -> StoredFile:
        sha256 = hashlib.sha256(content).hexdigest()
        known = self.select("sha256 = ?", sha256)
        file = StoredFile(sha256, known[0].kind if known else kind, len(content))
        path = self._database.folder / file.relative_path
        with coded_faults():
            # The database must keep room to record that this test ended.
            if shutil.disk_usage(self._database.folder).free < len(content) + BALLAST_BYTES // 2:
                raise StoreError("disk_full")
            make_folder(path.parents[1])
            make_folder(path.parent)
            write_durably(path, content)
        return file

    def register(self, file: StoredFile) -> str:
        """Call inside the transaction that first refers to the file."""
        self._database.rows(
            "INSERT INTO files (sha256, kind, size_bytes) VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET pruned = 0",
            file.sha256,
            file.kind,
            file.size_bytes,
        )
        return file.sha256

    def mark_pruned(self, hashes: Iterable[str]) -> None:
        with self._database.transaction():
            for sha256 in hashes:
                self._database.rows("UPDATE files SET pruned = 1 WHERE sha256 = ?", sha256)

    def select(self, condition: str, *values: str) -> list[StoredFile]:
        sql = f"SELECT sha256, kind, size_bytes, pruned FROM files WHERE {condition}"
        rows = self._database.rows(sql, *values)
        if any(row[1] not in SUFFIXES or not str(row[0]).isalnum() for row in rows):
            raise StoreError("store_damaged", "the list of files")
        return [StoredFile(sha256, kind, size, bool(pruned)) for sha256, kind, size, pruned in rows]

    def at_hand(self, file: StoredFile) -> bool:
        """An archive lists as pruned what the device has pruned, yet holds it."""
        return not file.pruned or (self._database.folder / file.relative_path).exists()

    def on_card(self) -> list[Path]:
        with coded_faults():
            return list((self._database.folder / FILES).glob("*/*"))

    def all_at_hand(self) -> list[StoredFile]:
        """Without asking the card for each of the many that were pruned."""
        names = as_json([path.stem for path in self.on_card() if path.stem.isalnum()])
        listed = self.select("NOT pruned OR sha256 IN (SELECT value FROM json_each(?))", names)
        return list(filter(self.at_hand, listed))

    def get(self, sha256: str) -> StoredFile:
        for file in self.select("sha256 = ?", sha256):
            return file
        raise StoreError("store_damaged", "a file is not listed")

    def read(self, sha256: str, archives: Sequence[Path] = ()) -> bytes:
        """The checked content, from the data folder or else from one of these backups."""
        file = self.get(sha256)
        for folder in (self._database.folder, *archives):
            try:
                content = (folder / file.relative_path).read_bytes()
            except OSError:
                continue
            if hashlib.sha256(content).hexdigest() == sha256:
                return content
        code = "frame_archived" if file.pruned else "stored_file_damaged"
        raise StoreError(code, str(file.relative_path))

    def clear_partial_writes(self) -> None:
        with coded_faults():
            for path in self.on_card():
                if path.suffix == PARTIAL:
                    path.unlink(missing_ok=True)
