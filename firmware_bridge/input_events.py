"""From Linux's input events to touches and typed text. The codes are input-event-codes.h's."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

EV_SYN, EV_KEY, EV_ABS = 0, 1, 3
SYN_REPORT, SYN_DROPPED = 0, 3
ABS_X, ABS_Y = 0, 1
FINGER_KEYS = (0x14A, 0x110)  # BTN_TOUCH, and BTN_LEFT from a panel that poses as a mouse
SHIFTS, CAPS_LOCK, CONTROLS_AND_ALTS = {42, 54}, 58, {29, 97, 56, 100}
RELEASED, PRESSED = 0, 1
# A US keyboard, which is what a scanner is as it leaves the factory: first code, plain, shifted.
_ROWS = (
    (2, "1234567890-=\b\tqwertyuiop[]\r", "!@#$%^&*()_+\b\tQWERTYUIOP{}\r"),
    (30, "asdfghjkl;'`", 'ASDFGHJKL:"~'),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
    *((code, keys, keys) for code, keys in {55: "*", 57: " ", 96: "\r", 98: "/"}.items()),
    (71, "789-456+1230.", "789-456+1230."),
)
LETTERS = {
    code: pair for first, *row in _ROWS for code, pair in enumerate(zip(*row, strict=True), first)
}


@dataclass(frozen=True)
class Touch:
    """The place is in shares of the panel's width and height."""

    x: float
    y: float
    down: bool


@dataclass
class Axis:
    value: int
    lowest: int
    highest: int

    @property
    def share(self) -> float:
        return min(max(self.value - self.lowest, 0), self._span - 1) / self._span

    @property
    def _span(self) -> int:
        return self.highest - self.lowest + 1


class Finger:
    """The first finger on a panel. The kernel gives it as a pointer, for multi-touch panels too."""

    def __init__(self, x: Axis, y: Axis, touched: Callable[[Touch], object]) -> None:
        self._axes = {ABS_X: x, ABS_Y: y}
        self._touched = touched
        self._down = self._told_down = False

    def take(self, kind: int, code: int, value: int) -> None:
        if kind == EV_ABS and code in self._axes:
            self._axes[code].value = value
        elif kind == EV_KEY and code in FINGER_KEYS:
            self._down = value != RELEASED
        elif (kind, code) == (EV_SYN, SYN_REPORT) and (self._down or self._told_down):
            self._told_down = self._down
            self._touched(Touch(self._axes[ABS_X].share, self._axes[ABS_Y].share, self._down))

    def lose(self) -> None:
        """A finger that was down slides off the panel and lifts, so that it taps nothing."""
        if self._told_down:
            self._touched(Touch(-1, -1, True))
            self._touched(Touch(-1, -1, False))
        self._down = self._told_down = False

    def pause(self) -> None:
        """A finger may rest."""


class Typist:
    """Keys are held back until Enter, Tab or a pause, so that part of a barcode is never given.

    Whatever comes before the first pause may be the end of a scan, and is dropped too.
    """

    def __init__(self, typed: Callable[[str], object]) -> None:
        self._typed = typed
        self._text, self._whole = "", False
        self._held: set[int] = set()
        self._capitals = False

    def take(self, kind: int, code: int, value: int) -> None:
        if kind == EV_KEY and value == RELEASED:
            self._held.discard(code)
        elif kind == EV_KEY and value == PRESSED:
            self._held.add(code)
            self._capitals ^= code == CAPS_LOCK
            if code in LETTERS and not self._held & CONTROLS_AND_ALTS:
                letter = LETTERS[code][bool(self._held & SHIFTS)]
                self._text += letter.swapcase() if self._capitals else letter
                if letter in "\r\t":
                    self.pause()

    def lose(self) -> None:
        self._whole = False
        self._held.clear()

    def pause(self) -> None:
        if self._text and self._whole:
            self._typed(self._text)
        elif self._text:
            logging.getLogger(__name__).warning("A scan that may have lost keys was dropped")
        self._text, self._whole = "", True
