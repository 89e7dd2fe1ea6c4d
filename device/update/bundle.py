"""The file that carries an update: a first line, a line of JSON, its signature, and a ZIP archive.

The JSON gives the archive's size and hash, so the signature covers all of it. Nothing is parsed
before it has been verified.
"""

import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import BinaryIO

from calibration.errors import CodedError
from device.records.progress import Progress, unwatched
from device.update import signature
from device.update.layout import Installation

SUFFIX = ".update"
FIRST_LINE = b"Holocyte update, format 1\n"
LARGEST_MANIFEST_BYTES = 1_000_000
BLOCK_BYTES = 4_000_000
ZIP_BEGINS, ZIP_END_BYTES = b"PK", 22  # its last record is that long, and is never all zeros


@dataclass(frozen=True)
class Manifest:
    """`changes` has the lines of each version, since an instrument may have skipped some."""

    version: str
    system: str
    changes: dict[str, list[str]]
    installed_bytes: int
    archive_bytes: int
    archive_sha256: str


@dataclass(frozen=True)
class Bundle:
    """One whose manifest is signed and suits this instrument. `digest` is that manifest's hash."""

    path: Path
    manifest: Manifest
    digest: str
    size_bytes: int


def numbers(version: str) -> tuple[int, ...]:
    """Versions in their order, in which 0.10 follows 0.9 and equals 0.10.0."""
    parts = [int(part) for part in version.split(".")]
    while parts and not parts[-1]:
        parts.pop()
    return tuple(parts)


def write_bundle(file: BinaryIO, manifest: Manifest, archive: BinaryIO, key: Path) -> None:
    line = json.dumps(asdict(manifest)).encode() + b"\n"
    file.write(FIRST_LINE + line + signature.sign(line, key))
    shutil.copyfileobj(archive, file)


def read_bundle(path: Path, here: Installation) -> Bundle:
    """Checks all but the archive's content. Each refusal names the file."""
    with path.open("rb") as file:
        line, signed = _head(file, path.name)
        head_bytes, size_bytes = file.tell(), file.seek(0, os.SEEK_END)
    if code := signature.refusal(line, signed, here.keys):
        raise CodedError(code, path.name)
    stated = json.loads(line)
    manifest = Manifest(**{one.name: stated[one.name] for one in fields(Manifest)})
    if manifest.system != here.system:
        raise CodedError("update_other_system", f"{path.name} ≠ {here.system}")
    if numbers(manifest.version) <= numbers(here.version):
        same = numbers(manifest.version) == numbers(here.version)
        raise CodedError("update_same" if same else "update_older", path.name)
    if surplus := size_bytes - head_bytes - manifest.archive_bytes:
        raise CodedError("update_altered" if surplus > 0 else "update_incomplete", path.name)
    return Bundle(path, manifest, hashlib.sha256(line).hexdigest(), size_bytes)


def check_archive(
    bundle: Bundle, progress: Progress = unwatched, copy: BinaryIO | None = None
) -> None:
    """Compares the archive with its signed hash. The very bytes that were hashed go to `copy`."""
    sha256, left = hashlib.sha256(), bundle.manifest.archive_bytes
    with bundle.path.open("rb") as file:
        file.seek(bundle.size_bytes - left)
        while block := file.read(min(left, BLOCK_BYTES)):
            sha256.update(block)
            if copy:
                copy.write(block)
            left -= len(block)
            progress(1 - left / bundle.manifest.archive_bytes)
    if sha256.hexdigest() != bundle.manifest.archive_sha256:
        raise CodedError("update_incomplete" if left else "update_altered", bundle.path.name)


def _head(file: BinaryIO, name: str) -> tuple[bytes, bytes]:
    """Returns the manifest's line and its signature, and leaves the file at the archive."""
    size_bytes = file.seek(0, os.SEEK_END)
    file.seek(max(0, size_bytes - ZIP_END_BYTES))
    if not any(file.read()):  # some systems make the whole file first, and then fill it
        raise CodedError("update_incomplete", name)
    file.seek(0)
    if not FIRST_LINE.startswith(file.read(len(FIRST_LINE))):
        raise CodedError("update_unknown_file", name)
    line = file.readline(LARGEST_MANIFEST_BYTES)
    start, rest = file.tell(), file.read(signature.LARGEST_BYTES)
    if rest.startswith(ZIP_BEGINS):
        raise CodedError("update_unsigned", name)
    signed, end, _ = rest.partition(signature.END)
    if not end:
        raise CodedError(
            "update_incomplete" if file.tell() == size_bytes else "update_altered", name
        )
    file.seek(start + len(signed + end))
    return line, signed + end
