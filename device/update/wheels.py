"""The wheels of a version and of all that it needs, for a Pi, fetched on any workstation."""

import email
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from calibration.errors import CodedError

# The same as the installer builds from.
SOURCE = ("device", "models", "calibration", "firmware_bridge")
SOURCE_FILES = ("setup.py", "pyproject.toml", "README.md", "LICENSE")
OLDEST_GLIBC = 17  # of the wheels for aarch64


@dataclass(frozen=True)
class Release:
    """What an OS release brings. Its picamera2 works with no other NumPy."""

    python: str
    glibc: int
    numpy: str


RELEASES = {"bookworm": Release("3.11.2", 36, "1.24.2"), "trixie": Release("3.13.5", 41, "2.2.4")}


def build_wheel(source: Path, scratch: Path) -> Path:
    """It is built from a copy, because files left by an earlier build would get into it."""
    for name in SOURCE:
        shutil.copytree(source / name, scratch / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in SOURCE_FILES:
        shutil.copy(source / name, scratch)
    _pip("wheel", "--no-deps", "--wheel-dir", str(scratch / "built"), str(scratch))
    return next((scratch / "built").glob("*.whl"))


def fetch_wheels(wheel: Path, release: Release, machine: str, to: Path) -> None:
    """pip judges a requirement's conditions by the workstation, so the Pi's are added here."""
    tags = ["2014", *(f"_2_{minor}" for minor in range(release.glibc, OLDEST_GLIBC - 1, -1))]
    options = [f"--platform=manylinux{tag}_{machine}" for tag in tags]
    options += ["--only-binary=:all:", f"--python-version={release.python}", f"--dest={to}"]
    wanted = [str(wheel), f"numpy=={release.numpy}"]
    while True:
        _pip("download", *options, *wanted)
        if not (more := sorted(set(unmet(to, release, machine)) - set(wanted))):
            break
        wanted += more
    for numpy in to.glob("numpy-*"):
        numpy.unlink()


def unmet(folder: Path, release: Release, machine: str) -> Iterator[str]:
    """What the wheels in this folder need on that system, and it does not hold."""
    system = {
        "python_version": release.python.rpartition(".")[0],
        "python_full_version": release.python,
        "platform_machine": machine,
        "platform_system": "Linux",
        "sys_platform": "linux",
        "os_name": "posix",
        "extra": "",
    }
    wheels = sorted(folder.glob("*.whl"))
    held = {canonicalize_name(wheel.name.partition("-")[0]) for wheel in wheels}
    for wheel in wheels:
        for needed in map(Requirement, _requirements(wheel)):
            applies = needed.marker is None or needed.marker.evaluate(system)
            if applies and canonicalize_name(needed.name) not in held:
                yield f"{needed.name}{needed.specifier}"


def _requirements(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as files:
        names = (name for name in files.namelist() if name.endswith(".dist-info/METADATA"))
        metadata = email.message_from_bytes(files.read(min(names, key=len)))
    return metadata.get_all("Requires-Dist", [])


def _pip(*words: str) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *words]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise CodedError("bundle_not_built")
