"""`Privileged` and the real root script across a real socket. The script's tools are all stubs."""

import socket
import subprocess
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest

from firmware_bridge.errors import HardwareError
from firmware_bridge.privileged import USB_MOUNTS, Privileged

SCRIPT = Path(__file__).parents[2] / "systemd" / "holocyte-root"
TOOLS = ("mountpoint", "sync", "systemd-mount", "date", "touch", "hwclock", "systemctl")


def stub(folder, name, then=""):
    (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >>"{folder}/calls"\n{then}\n')
    (folder / name).chmod(0o755)


def calls(folder):
    return (folder / "calls").read_text().splitlines()


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path is limited to 107 bytes
    (tmp_path / "calls").touch()
    for name in TOOLS:
        stub(tmp_path, name)

    def accept():
        with listener.accept()[0] as link:
            subprocess.run([SCRIPT], stdin=link, stdout=link, env={"PATH": str(tmp_path)})

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("root.socket")
        listener.listen()
        server = threading.Thread(target=accept, daemon=True)
        server.start()
        yield Privileged(Path("root.socket"))
        server.join(30)


def test_a_drive_is_flushed_and_then_unmounted(root, tmp_path):
    root.eject(USB_MOUNTS / "sda1")
    assert calls(tmp_path)[1:] == [
        "sync --file-system /media/holocyte/sda1",
        "systemd-mount --umount /media/holocyte/sda1",
    ]


@pytest.mark.parametrize("tool", ["mountpoint", "sync", "systemd-mount"])
def test_a_drive_that_was_pulled_or_is_busy_is_never_called_safe(root, tmp_path, tool):
    stub(tmp_path, tool, "echo ok; exit 1")
    with pytest.raises(HardwareError, match="eject_failed"):
        root.eject(USB_MOUNTS / "sda1")


@pytest.mark.parametrize("name", ["..", "mmcblk0p1", "sda1 sdb1"])
def test_only_a_usb_drives_folder_can_be_ejected(root, tmp_path, name):
    with pytest.raises(HardwareError, match="unknown request"):
        root.eject(USB_MOUNTS / name)
    assert calls(tmp_path) == []


def test_the_clock_is_set_and_marked_even_without_a_clock_chip(root, tmp_path):
    stub(tmp_path, "hwclock", "exit 1")
    root.set_clock(datetime(2027, 1, 1, tzinfo=UTC))
    assert calls(tmp_path)[:2] == ["date --set @1798761600", "touch /run/holocyte-clock-set"]


def test_a_clock_that_could_not_be_set_is_not_marked(root, tmp_path):
    stub(tmp_path, "date", "exit 1")
    with pytest.raises(HardwareError, match="clock_not_set"):
        root.set_clock(datetime(2027, 1, 1, tzinfo=UTC))
    assert len(calls(tmp_path)) == 1


def test_shutdown_goes_through_systemd(root, tmp_path):
    root.power_off()
    assert calls(tmp_path) == ["systemctl --no-block poweroff"]


def test_without_the_root_unit_the_fault_is_plain(tmp_path):
    with pytest.raises(HardwareError, match="shutdown_failed"):
        Privileged(tmp_path / "absent").power_off()


def test_an_update_is_named_to_root_by_its_digest_alone(root, tmp_path):
    root.start_update("ab" * 32)
    assert calls(tmp_path) == [f"systemctl start holocyte-update@{'ab' * 32}.service"]


@pytest.mark.parametrize("digest", ["/media/holocyte/sda1/a.update", "ab" * 33, "ab" * 31 + " x"])
def test_no_other_unit_can_be_started_that_way(root, tmp_path, digest):
    with pytest.raises(HardwareError, match="update_not_built"):
        root.start_update(digest)
    assert calls(tmp_path) == []


def test_the_journal_that_root_hands_out_is_only_the_instruments(root, tmp_path):
    stub(tmp_path, "journalctl", "echo {}; echo {}")
    assert root.journal() == ["{}\n", "{}\n"]
    (call,) = calls(tmp_path)
    assert all("holocyte" in one or "kernel" in one for one in call.split(" + "))
