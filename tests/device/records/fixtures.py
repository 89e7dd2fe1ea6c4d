"""A store, and a stick that can fill up, be pulled or lie."""

import errno
import shutil
from pathlib import Path

import pytest

from device.records import destination
from device.records.store import Store
from firmware_bridge.usb import UsbDrive


class Stick:
    """`before_write(count, path, content)` may raise, or return other content to be written."""

    def __init__(self, media, monkeypatch):
        self.folder = media / "sda1"
        self.folder.mkdir(parents=True)
        self.drive = UsbDrive(self._unmount, media, lambda path: self.mounted)
        self.mounted = True
        self.capacity_bytes = 10**10
        self.writes = 0
        self.before_write = lambda count, path, content: None
        self._write, self._usage = destination.write_durably, shutil.disk_usage
        monkeypatch.setattr(destination, "write_durably", self._watched_write)
        monkeypatch.setattr(shutil, "disk_usage", self._disk_usage)

    def fail_at(self, write, code):
        def fail(count, path, content):
            if count >= write:
                self.mounted = code != errno.EIO
                raise OSError(code, errno.errorcode[code])

        self.before_write = fail

    def _unmount(self, mount):
        self.mounted = False

    def _watched_write(self, path, content):
        self.writes += 1
        self._write(path, self.before_write(self.writes, path, content) or content)

    def _disk_usage(self, path):
        usage = self._usage(path)
        if not Path(path).is_relative_to(self.folder):
            return usage
        used = sum(file.stat().st_size for file in self.folder.rglob("*") if file.is_file())
        return usage._replace(free=max(0, self.capacity_bytes - used))


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "data", simulated=False, daemon=True) as opened:
        yield opened


@pytest.fixture
def stick(tmp_path, monkeypatch):
    return Stick(tmp_path / "media", monkeypatch)
