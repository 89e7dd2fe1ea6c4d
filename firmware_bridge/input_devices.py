"""Reads every touch panel and scanner, whenever it is plugged in, on a thread of its own.

The kernel keeps only about ten keys for a reader, so the screen's thread would lose some.
"""

import contextlib
import fcntl
import os
import select
import struct
import threading
import time
from collections.abc import Callable
from pathlib import Path

from firmware_bridge import input_events as events
from firmware_bridge.input_events import Axis, Finger, Touch, Typist

DEVICES = Path("/dev/input")
PAUSE_S = 0.05  # longer than between a scanner's keys, and too short for a typist to notice
EVENT = struct.Struct("llHHi")  # time, kind, code, value
ABS_INFO = struct.Struct("3i12x")  # value, lowest, highest
EVIOCGABS, EVIOCGPROP, INPUT_PROP_POINTER = 0x80184540, 0x80014509, 1


class InputDevices:
    """The callbacks arrive on the reading thread."""

    def __init__(self, touched: Callable[[Touch], object], typed: Callable[[str], object]) -> None:
        self._touched, self._typed = touched, typed
        self._devices: dict[Path, _Device] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._read, name="input", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        for device in self._devices.values():
            device.close()

    def _read(self) -> None:
        while not self._closing.is_set():
            self._open_new()
            asked_s = time.monotonic()
            ready = select.select(self._devices.values(), [], [], PAUSE_S)[0]
            for path, device in list(self._devices.items()):
                if device in ready and not device.read():
                    self._devices.pop(path).close()
                elif asked_s - device.read_s >= PAUSE_S:
                    device.pause()

    def _open_new(self) -> None:
        with contextlib.suppress(OSError):  # the folder comes with the first device
            for path in {*DEVICES.glob("event*")} - self._devices.keys():
                with contextlib.suppress(OSError):  # udev has yet to give it to our group
                    self._devices[path] = _Device(path, self._touched, self._typed)


class _Device:
    def __init__(
        self, path: Path, touched: Callable[[Touch], object], typed: Callable[[str], object]
    ) -> None:
        self._descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self.read_s = time.monotonic()
        self._readers: list[Finger | Typist] = [Typist(typed)]
        if axes := _panel_axes(self._descriptor):
            self._readers.append(Finger(*axes, touched))

    def fileno(self) -> int:
        return self._descriptor

    def read(self) -> bool:
        """False once it is unplugged."""
        try:
            data = os.read(self._descriptor, 256 * EVENT.size)
        except OSError:
            return False
        self.read_s = time.monotonic()
        for _, _, kind, code, value in EVENT.iter_unpack(data):
            for reader in self._readers:
                if (kind, code) == (events.EV_SYN, events.SYN_DROPPED):
                    reader.lose()
                else:
                    reader.take(kind, code, value)
        return bool(data)

    def pause(self) -> None:
        for reader in self._readers:
            reader.pause()

    def close(self) -> None:
        for reader in self._readers:
            reader.lose()
        os.close(self._descriptor)


def _panel_axes(descriptor: int) -> tuple[Axis, Axis] | None:
    """None for a keyboard, and for a touchpad, whose places are not the screen's."""
    try:
        properties = fcntl.ioctl(descriptor, EVIOCGPROP, bytes(1))[0]
        x, y = (
            Axis(*ABS_INFO.unpack(fcntl.ioctl(descriptor, EVIOCGABS + axis, bytes(ABS_INFO.size))))
            for axis in (events.ABS_X, events.ABS_Y)
        )
    except OSError:
        return None
    has_area = x.highest > x.lowest and y.highest > y.lowest
    return (x, y) if has_area and not properties & INPUT_PROP_POINTER else None
