import shutil

import pytest

from firmware_bridge.errors import HardwareError
from firmware_bridge.usb import UsbDrive


def test_a_folder_with_nothing_mounted_on_it_is_not_a_stick(tmp_path):
    (tmp_path / "sda1").mkdir()
    for media in (tmp_path, tmp_path / "absent"):
        with pytest.raises(HardwareError, match="usb_missing"):
            UsbDrive(print, media).find()


def test_the_largest_partition_is_used_and_all_are_ejected(tmp_path, monkeypatch):
    sizes = {"sda1": 200, "sda2": 8000}
    for name in (*sizes, "sdb1"):
        (tmp_path / name).mkdir()
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(total=sizes[path.name]))
    ejected = []
    drive = UsbDrive(ejected.append, tmp_path, lambda path: path.name in sizes)
    assert drive.find() == tmp_path / "sda2"
    drive.eject()
    assert ejected == [tmp_path / "sda1", tmp_path / "sda2"]
