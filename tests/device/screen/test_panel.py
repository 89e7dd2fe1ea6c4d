"""The window on a panel that comes and goes. Files and pipes stand in for Linux's devices."""

import contextlib
import fcntl
import os
import struct
import time

import numpy as np
import pytest
from PySide6.QtGui import QImage

from device.screen.panel import Panel
from firmware_bridge import framebuffer, input_devices
from firmware_bridge.backlight import set_backlight
from firmware_bridge.input_events import ABS_X, ABS_Y, EV_ABS, EV_KEY, EV_SYN, SYN_DROPPED
from tests.device.screen.fingers import READING_S
from tests.firmware_bridge.keys import strokes

RANGE, BTN_TOUCH, PADDING_BYTES = 4096, 0x14A, 64
HEADER = 0x0E, 0x33, 0x40


class Board:
    """The kernel's side of the devices in `folder`."""

    def __init__(self, screen, folder):
        self.screen, self.folder, self.path = screen, folder, folder / "fb0"
        self.mode = None
        self.ports = {}

    def ioctl(self, descriptor, request, buffer):
        if request == framebuffer.FBIOGET_VSCREENINFO:
            if not os.fstat(descriptor).st_nlink:
                raise OSError("No such device")
            buffer[0], buffer[1], buffer[6], buffer[8] = self.mode
        elif request == framebuffer.FBIOGET_FSCREENINFO:
            struct.pack_into("I", buffer, 48, self.stride)
        elif request - input_devices.EVIOCGABS in (ABS_X, ABS_Y):
            return struct.pack("6i", 0, 0, RANGE - 1, 0, 0, 0)
        return buffer

    def connect_display(self, width, height, bits, red_offset):
        self.path.unlink(missing_ok=True)
        self.mode, self.stride = (
            (width, height, bits, red_offset),
            width * bits // 8 + PADDING_BYTES,
        )
        self.path.touch()
        self.until(lambda: self.path.stat().st_size == height * self.stride)

    def rows(self):
        return np.fromfile(self.path, np.uint8).reshape(-1, self.stride)

    def plug(self, name):
        os.mkfifo(self.folder / name)
        self.ports[name] = os.open(self.folder / name, os.O_WRONLY)  # waits for the reader
        self.send(name, strokes("\r"))  # ends the scan that might have been under way

    def pull(self, name):
        (self.folder / name).unlink()
        os.close(self.ports.pop(name))

    def send(self, name, events):
        os.write(self.ports[name], b"".join(struct.pack("llHHi", 0, 0, *one) for one in events))

    def finger(self, name, button, *downs):
        point, view = self.screen.aim(button), self.screen.window.view
        self.screen.clock.seconds += READING_S
        x, y = RANGE * point.x() // view.width(), RANGE * point.y() // view.height()
        for down in downs:
            place = (EV_ABS, ABS_X, x), (EV_ABS, ABS_Y, y)
            self.send(name, [*place, (EV_KEY, BTN_TOUCH, down), (EV_SYN, 0, 0)])

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)
            self.screen.wait()

    def holds(self, text):
        self.until(lambda: self.screen.find("entry").property("text") == text)


@pytest.fixture
def board(screen, tmp_path, monkeypatch):
    board = Board(screen, tmp_path)
    monkeypatch.setattr(fcntl, "ioctl", board.ioctl)
    monkeypatch.setattr(input_devices, "DEVICES", tmp_path)
    monkeypatch.setattr("device.screen.panel.RECONNECT_MS", 10)
    monkeypatch.setattr("device.screen.panel.set_backlight", lambda _: None)
    with contextlib.closing(Panel(screen.window.view, str(board.path))):
        yield board


def test_a_late_or_replaced_framebuffer_is_drawn_on_in_its_own_size_and_format(board, screen):
    red, green, blue = HEADER
    for mode, corner in [
        ((800, 480, 32, 16), [blue, green, red]),
        ((720, 1280, 32, 0), [red, green, blue]),
        ((482, 320, 24, 16), [blue, green, red]),
        ((482, 320, 24, 0), [red, green, blue]),
        ((480, 320, 16, 11), list(struct.pack("<H", red >> 3 << 11 | green >> 2 << 5 | blue >> 3))),
    ]:
        board.connect_display(*mode)
        last = (mode[0] - 1) * mode[2] // 8
        board.until(lambda at=last, it=corner: list(board.rows()[1, at : at + len(it)]) == it)
        assert screen.window.view.size().toTuple() == mode[:2]


def test_the_framebuffer_follows_the_page(board, screen):
    board.connect_display(800, 480, 32, 16)
    screen.tap("New test")
    wanted = screen.window.picture().convertedTo(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(wanted.constBits(), np.uint8).reshape(480, -1)
    board.until(lambda: np.array_equal(board.rows()[:, :-PADDING_BYTES], pixels))


def test_typing_goes_on_over_a_late_and_a_reconnected_panel_and_scanner(board, screen):
    board.plug("event0")
    board.finger("event0", "New test", 1, 0)
    board.until(lambda: screen.page == "Specimen")
    board.finger("event0", "Q", 1, 0)
    board.finger("event0", "W", 1)  # pulled under the finger, which must not count as a tap
    board.pull("event0")
    board.plug("event0")
    board.finger("event0", "E", 1, 0)
    board.holds("QE")

    for code in ("PP-1", "pp_2"):
        board.plug("event1")
        board.send("event1", strokes(code + "\r"))
        board.holds(code)
        board.pull("event1")


def test_no_part_of_a_broken_scan_reaches_the_page(board, screen):
    screen.tap("New test")
    board.plug("event1")
    board.send("event1", [*strokes("PP"), (EV_SYN, SYN_DROPPED, 0), *strokes("01\r7")])
    board.holds("7")


@pytest.mark.parametrize(("full", "dim"), [(255, 39), (31, 5), (1, 1)])
def test_a_dimmed_backlight_never_goes_out(tmp_path, full, dim):
    light = tmp_path / "sys/class/backlight/10-0045"
    light.mkdir(parents=True)
    (light / "max_brightness").write_text(f"{full}\n")
    for dimmed, level in ((True, dim), (False, full)):
        set_backlight(dimmed, tmp_path)
        assert int((light / "brightness").read_text()) == level
