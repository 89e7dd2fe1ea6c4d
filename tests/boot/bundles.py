"""The update test's workstation: today's bundle, later ones, and those that must be refused."""

import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from device import __version__
from device.cli.main import main
from device.update import signature
from device.update.building import pack
from device.update.wheels import SOURCE, SOURCE_FILES, build_wheel
from tests.device.update.pi import make_key

PROJECT = Path(__file__).parents[2]
RELEASED = "c8049e3"
NEXT, BROKEN = f"{__version__}.1", f"{__version__}.2"
CHANGE = "The next version's change"
EXTRA_UNIT = "holocyte-extra.service"
# The broken version passes all that is checked before the switch. In the service it spoils the
# data, and then fails its self-test.
SPOILS = """

def _camera(*_):
    import sqlite3

    data = Path("/var/lib/holocyte")
    shutil.rmtree(data / "files")
    (data / "secrets").unlink()
    sqlite3.connect(data / "holocyte.sqlite").execute("PRAGMA user_version = 99")
    (data / "spoilt").touch()
    os.sync()
    while Path("/dev/shm/rig/hold").exists():
        __import__("time").sleep(1)
    raise HardwareError("camera_wrong")
"""


class Workstation:
    def __init__(self, folder, suite):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        self.folder, self.suite = folder, suite
        self.key = make_key(folder / "key")

    def stock_root(self, own):
        """Fills the folder whose `install` makes a root with the first release."""
        shutil.rmtree(own, ignore_errors=True)
        shutil.copytree(Path(__file__).with_name("released"), own)
        source = subprocess.check_output(
            ["git", "archive", "--prefix=source/", RELEASED], cwd=PROJECT
        )
        subprocess.run(["tar", "-x"], input=source, cwd=own, check=True)
        with zipfile.ZipFile(self._build(PROJECT, __version__)) as bundle:
            bundle.extractall(own / "upgrade")
        shutil.copy(self.folder / "key.pub", own)

    def next_bundle(self):
        return self._build(self._source(NEXT), NEXT)

    def broken_bundle(self):
        """It has no libraries, so that the emulated processor has less to copy."""
        source = self._source(BROKEN)
        with (source / "device/diagnostics/selftest.py").open("a") as file:
            file.write(SPOILS)
        files = source / "systemd"
        shutil.copy(files / "holocyte-reset-pin.service", files / EXTRA_UNIT)
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copy(build_wheel(source, Path(scratch)), files)
        return self._pack(files, BROKEN)

    def refused_bundles(self):
        """Each under the words with which the screen must refuse it."""
        (files := self.folder / "nothing").mkdir()
        (files / "install.sh").write_text("touch /ran\n" * 500)
        whole = self._pack(files, "9").read_bytes()
        start, end = whole.index(signature.BEGIN), whole.index(signature.END) + len(signature.END)
        spoilt = {
            "is not signed": whole[:start] + whole[end:],
            "was altered": whole.replace(b"/ran", b"/run", 1),
            "Only part": whole[:-2000],
        }
        made = {
            "is older": self._pack(files, "0.1"),
            "another operating system": self._pack(files, "9.1", "aarch64"),
            "not ours": self._pack(files, "9.2", key=make_key(self.folder / "other")),
        }
        for number, (words, content) in enumerate(spoilt.items()):
            made[words] = self.folder / f"spoilt-{number}.update"
            made[words].write_bytes(content)
        return made

    def _source(self, version):
        source = self.folder / version
        for name in (*SOURCE, "systemd"):
            shutil.copytree(PROJECT / name, source / name)
        for name in SOURCE_FILES:
            shutil.copy(PROJECT / name, source)
        (source / "device/__init__.py").write_text(f'__version__ = "{version}"\n')
        (source / "CHANGELOG.md").write_text(f"## {version}\n\n- {CHANGE}\n")
        return source

    def _build(self, source, version):
        words = ["--os", self.suite, "--machine", "x86_64", "--key", self.key, "--source", source]
        assert main(["bundle", *map(str, words), "--out", str(self.folder)]) == 0
        return self.folder / f"holocyte-{version}-{self.suite}-x86_64.update"

    def _pack(self, files, version, machine="x86_64", key=None):
        system, changes = f"{self.suite}-{machine}", {version: [CHANGE]}
        return pack(files, version, system, changes, key or self.key, self.folder)
