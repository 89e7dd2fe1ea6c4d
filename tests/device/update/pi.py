"""An installed Pi in a folder, with real files and signatures. systemd and pip are stand-ins."""

import contextlib
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from calibration.errors import CodedError
from device.update.building import pack
from device.update.layout import Installation

SYSTEM = "trixie-aarch64"
CHANGES = {"0.2.0": ["Known already"], "0.3.0": ["Counts faster"], "0.10.0": ["Reads more files"]}


def make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


class Maker:
    """The workstation. The instrument trusts `key`, and not `other_key`."""

    def __init__(self, folder):
        self.folder = folder
        self.key, self.other_key = make_key(folder / "key"), make_key(folder / "other")
        self.signers = "holocyte " + (folder / "key.pub").read_text()
        self.files = folder / "files"
        self.files.mkdir()
        (self.files / "install.sh").write_text("the installer\n")
        with zipfile.ZipFile(self.files / "holocyte-0-py3-none-any.whl", "w") as wheel:
            wheel.writestr("device/__init__.py", "pass\n" * 2000)

    def bundle(self, out, version="0.3.0", system=SYSTEM, key=None, changes=CHANGES):
        return pack(self.files, version, system, changes, key or self.key, out)


@pytest.fixture(scope="session")
def maker(tmp_path_factory):
    if not shutil.which("ssh-keygen"):
        pytest.skip("OpenSSH's ssh-keygen is not installed")
    return Maker(tmp_path_factory.mktemp("maker"))


def installed(folder, maker, data=None, media=None):
    """Version 0.2.0, with an empty stick in unless `media` is given."""
    here = Installation(
        folder / "opt",
        folder / "keys",
        data or folder / "data",
        folder / "data-before",
        media or folder / "media",
        "0.2.0",
        SYSTEM,
    )
    for made in (here.prefix / "venv-old", here.data, here.media if media else here.media / "sda1"):
        made.mkdir(parents=True, exist_ok=True)
    (here.prefix / "venv-old" / "program").write_text("old")
    here.current.symlink_to(here.prefix / "venv-old")
    (folder / "units").write_text("old")
    here.keys.write_text(maker.signers)
    return here


@pytest.fixture
def here(tmp_path, maker):
    return installed(tmp_path, maker)


def content_of(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def refusal(call, *values):
    with pytest.raises(CodedError) as caught:
        call(*values)
    return caught.value.code


class FakeSystem:
    """`trial` is what the new version does once started. The units are one file."""

    def __init__(self, here, trial=lambda: None):
        self.here, self.trial = here, trial
        self.units = here.prefix.with_name("units")
        self.running, self.ran = True, []
        self.as_service = contextlib.nullcontext

    def prepare(self, wheels, version):
        self.ran.append((wheels / "install.sh").read_text())
        (version / "program").write_text("new")

    def configure(self, version):
        self.units.write_text((version / "program").read_text())

    def stop_service(self):
        self.running = False

    def start_service(self):
        self.running = True

    def try_service(self):
        self.start_service()
        self.trial()

    def sync(self):
        """Syncing this whole machine would take long."""

    def hand_to_service(self, folder):
        """The tests have one user."""

    @property
    def version(self):
        """Which is in use. Its units must be too."""
        assert self.units.read_text() == (self.here.current / "program").read_text()
        return self.units.read_text()


def with_free_bytes(monkeypatch, free_bytes):
    usage = shutil.disk_usage(Path.cwd())._replace(free=free_bytes)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
