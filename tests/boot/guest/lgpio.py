"""Stands in for lgpio, under the real gpiozero.

An output's level is the file `pinN` in `RIG`. A datagram to `gpioN` presses that pin's button.
"""

import os
import socket
import threading
import time
from pathlib import Path

from gpiozero.pins import local

RIG = Path("/dev/shm/rig")
RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3
SET_PULL_UP, SET_PULL_DOWN, SET_PULL_NONE = 32, 64, 128
IS_OUTPUT = 2

local.get_pi_revision = lambda: 0xC04170  # a Pi 5; gpiozero would look in /proc
_modes, _levels = {}, {}


class error(Exception):
    pass


def gpiochip_open(chip):
    try:
        return Path(f"/dev/gpiochip{chip}").read_text().strip()
    except OSError as cause:
        raise error("can not open gpiochip") from cause


def gpio_get_chip_info(handle):
    return 0, 54, "gpiochip", handle


def gpio_claim_input(handle, pin, flags=0):
    _claim(handle, pin, flags, int(bool(flags & SET_PULL_UP)))


def gpio_claim_output(handle, pin):
    _claim(handle, pin, IS_OUTPUT, 0)


def _claim(handle, pin, mode, level):
    if handle != "pinctrl-rp1":
        raise error("bad GPIO number")
    _modes[pin] = mode
    gpio_write(handle, pin, level)


def gpio_get_mode(_, pin):
    return _modes[pin]


def gpio_read(_, pin):
    return _levels[pin]


def gpio_write(_, pin, level):
    _levels[pin] = int(level)
    descriptor = os.open(RIG / f"pin{pin}", os.O_WRONLY | os.O_CREAT)  # never seen empty
    os.write(descriptor, b"%d" % level)
    os.close(descriptor)


def _nothing(*_):
    pass


gpiochip_close = gpio_free = gpio_claim_alert = gpio_set_debounce_micros = _nothing


class callback:
    def __init__(self, _, pin, _edges, function):
        self._wire = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._wire.bind(f"\0gpio{pin}")
        threading.Thread(target=self._listen, args=[pin, function], daemon=True).start()

    def _listen(self, pin, function):
        with self._wire:
            while self._wire.recv(8):
                for level in (0, 1):
                    _levels[pin] = level
                    function(0, pin, level, time.monotonic_ns())

    def cancel(self):
        self._wire.shutdown(socket.SHUT_RD)
