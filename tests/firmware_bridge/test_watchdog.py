import contextlib
import socket
import uuid

import pytest

from firmware_bridge.watchdog import Watchdog


class Systemd:
    """The manager's end of a real notify socket, with a clock that the test moves."""

    def __init__(self, link, address):
        self.link, self.now_s = link, 0
        environment = {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "20000000"}
        self.watchdog = Watchdog(environment, lambda: self.now_s)

    def heard(self):
        messages = []
        with contextlib.suppress(BlockingIOError):
            while True:
                messages.append(self.link.recv(64, socket.MSG_DONTWAIT).decode())
        return messages

    def fed_after(self, seconds):
        self.now_s += seconds
        self.watchdog.feed()
        return self.heard() == ["WATCHDOG=1"]


@pytest.fixture(params=["path", "abstract"])
def systemd(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path is limited to 107 bytes
    address = "notify" if request.param == "path" else f"@{uuid.uuid4()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
        link.bind(address.replace("@", "\0"))
        yield Systemd(link, address)


def test_systemd_hears_each_stage(systemd):
    systemd.watchdog.ready()
    systemd.watchdog.feed()
    systemd.watchdog.stopping()
    assert systemd.heard() == ["READY=1", "WATCHDOG=1", "STOPPING=1"]
    assert systemd.watchdog.interval_s <= 10


def test_the_watchdog_is_fed_only_while_work_progresses(systemd):
    assert systemd.fed_after(1000)
    with systemd.watchdog.working(60) as progressed:
        assert systemd.fed_after(50)
        progressed()
        assert systemd.fed_after(50)
        assert not systemd.fed_after(11)
    assert systemd.fed_after(0)


def test_other_work_does_not_hide_a_stuck_job(systemd):
    with systemd.watchdog.working(10), systemd.watchdog.working(1000):
        assert not systemd.fed_after(11)


def test_a_manager_that_does_not_read_cannot_block_the_screen(systemd):
    for _ in range(2000):
        systemd.watchdog.feed()
    assert set(systemd.heard()) == {"WATCHDOG=1"}
