"""Making a bundle, on a workstation."""

import hashlib
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

from calibration.errors import CodedError
from device.records.destination import drive_faults, make_destination
from device.records.durable import forget_cached
from device.update.bundle import SUFFIX, Manifest, write_bundle
from device.update.changes import changes_in
from device.update.wheels import RELEASES, build_wheel, fetch_wheels

# Compiled Python, pip itself and partly used blocks, as a share of the wheels' content.
INSTALLED_OVERHEAD = 1.25


def build_bundle(source: Path, release: str, machine: str, key: Path, out: Path) -> Path:
    """`source` is the project's folder. Returns the bundle, which is in the folder `out`."""
    if not (source / "systemd" / "install.sh").is_file():
        raise CodedError("bundle_no_source", str(source))
    if not key.is_file():
        raise CodedError("bundle_not_signed", f"{key} is not a file")
    changes = changes_in((source / "CHANGELOG.md").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        wheel, files = build_wheel(source, Path(scratch, "source")), Path(scratch, "files")
        version = wheel.name.split("-")[1]
        if not (re.fullmatch(r"\d+(\.\d+)*", version) and changes.get(version)):
            raise CodedError("bundle_no_changes", version)
        fetch_wheels(wheel, RELEASES[release], machine, files)
        shutil.copytree(source / "systemd", files, dirs_exist_ok=True)
        return pack(files, version, f"{release}-{machine}", changes, key, out)


def pack(
    files: Path, version: str, system: str, changes: dict[str, list[str]], key: Path, out: Path
) -> Path:
    """`files` holds the wheels, the installer and the system files, side by side."""
    path = make_destination(out) / f"holocyte-{version}-{system}{SUFFIX}"
    with tempfile.TemporaryFile() as archive:
        with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
            for file in sorted(files.iterdir()):
                packed.write(file, file.name)
        size_bytes, _ = archive.tell(), archive.seek(0)
        sha256 = hashlib.file_digest(archive, "sha256").hexdigest()
        installed = round(INSTALLED_OVERHEAD * sum(map(_content_bytes, files.glob("*.whl"))))
        manifest = Manifest(version, system, changes, installed, size_bytes, sha256)
        archive.seek(0)
        partial = path.with_name(f".{path.name}")
        try:
            with drive_faults():
                with partial.open("wb") as bundle:
                    write_bundle(bundle, manifest, archive, key)
                forget_cached(partial)
                partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return path


def _content_bytes(wheel: Path) -> int:
    with zipfile.ZipFile(wheel) as files:
        return sum(file.file_size for file in files.infolist())
