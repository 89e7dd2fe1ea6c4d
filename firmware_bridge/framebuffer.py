"""The panel's framebuffer, which may appear late or be replaced by another driver's."""

import array
import contextlib
import fcntl
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# From linux/fb.h and linux/kd.h.
FBIOGET_VSCREENINFO, FBIOPUT_VSCREENINFO = 0x4600, 0x4601
FBIOGET_FSCREENINFO, FBIOBLANK = 0x4602, 0x4611
KDSETMODE, KD_TEXT, KD_GRAPHICS = 0x4B3A, 0, 1
KDSKBMODE, K_UNICODE, K_OFF = 0x4B45, 3, 4
VAR_WORDS, FIX_BYTES = 40, 80  # the sizes of fb_var_screeninfo and fb_fix_screeninfo
X_OFFSET, Y_OFFSET, BITS, RED_OFFSET, ACTIVATE = 4, 5, 6, 8, 21  # words of the first
UP_TO_LINE_LENGTH = struct.Struct("16sL4I3HI")  # the start of the second
FB_ACTIVATE_FORCE = 128


@dataclass(frozen=True)
class Mode:
    """`red_offset` is the lowest bit of red in a pixel."""

    width_px: int
    height_px: int
    bits: int
    red_offset: int
    stride_bytes: int


class Framebuffer:
    """`mode` is None while the device is absent.

    It is written to and not mapped, so a device that has gone gives an error and not SIGBUS.
    """

    def __init__(self, path: str) -> None:
        self.mode: Mode | None = None
        self._path = path
        self._descriptor: int | None = None
        self._shown: NDArray[np.uint8] | None = None

    def reconnect(self) -> bool:
        """Call it often. True means a new device or mode, which needs the picture again."""
        try:
            if self._descriptor is None:
                self._descriptor = os.open(self._path, os.O_RDWR)
                _switch_on(self._descriptor)
            mode = _mode_of(self._descriptor)
        except OSError:
            self.close()
            return False
        if mode == self.mode:
            return False
        self.mode, self._shown = mode, None
        return True

    def show(self, rows: NDArray[np.uint8]) -> None:
        """`rows` holds the pixels' bytes. Only changed rows are sent, as an SPI panel is slow."""
        if self._descriptor is None or self.mode is None:
            return
        picture = np.zeros((self.mode.height_px, self.mode.stride_bytes), np.uint8)
        rows = rows[: picture.shape[0], : picture.shape[1]]
        picture[: rows.shape[0], : rows.shape[1]] = rows
        changed = np.arange(len(picture))
        if self._shown is not None:
            changed = changed[(picture != self._shown).any(axis=1)]
        self._shown = picture
        if len(changed):
            first, last = int(changed[0]), int(changed[-1])
            try:
                os.pwrite(self._descriptor, picture[first : last + 1].data, first * len(picture[0]))
            except OSError:
                self.close()

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = self.mode = None


@contextlib.contextmanager
def console_hidden(terminal: int = 0) -> Iterator[None]:
    """A console on this descriptor neither draws nor hears the scanner. Any other is left alone."""

    def set_modes(screen: int, keyboard: int) -> None:
        with contextlib.suppress(OSError):
            fcntl.ioctl(terminal, KDSETMODE, screen)
            fcntl.ioctl(terminal, KDSKBMODE, keyboard)

    set_modes(KD_GRAPHICS, K_OFF)
    try:
        yield
    finally:
        set_modes(KD_TEXT, K_UNICODE)


def _variable_info(descriptor: int) -> "array.array[int]":
    words = array.array("I", [0] * VAR_WORDS)
    fcntl.ioctl(descriptor, FBIOGET_VSCREENINFO, words)
    return words


def _mode_of(descriptor: int) -> Mode:
    words, fixed = _variable_info(descriptor), bytearray(FIX_BYTES)
    fcntl.ioctl(descriptor, FBIOGET_FSCREENINFO, fixed)
    stride_bytes = UP_TO_LINE_LENGTH.unpack_from(fixed)[-1]
    return Mode(words[0], words[1], words[BITS], words[RED_OFFSET], stride_bytes)


def _switch_on(descriptor: int) -> None:
    """A hidden console does not light a new framebuffer. Simple drivers need and allow neither."""
    words = _variable_info(descriptor)
    words[X_OFFSET], words[Y_OFFSET], words[ACTIVATE] = 0, 0, FB_ACTIVATE_FORCE
    with contextlib.suppress(OSError):
        fcntl.ioctl(descriptor, FBIOPUT_VSCREENINFO, words)
    with contextlib.suppress(OSError):
        fcntl.ioctl(descriptor, FBIOBLANK, 0)
