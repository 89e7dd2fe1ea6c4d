"""Joins an off-screen window to the instrument's own panel and scanner.

Qt's linuxfb platform opens its devices once, at the start. These may come and go, and the pages,
with whatever was typed on them, stay as they are.
"""

import contextlib

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage, QKeyEvent, QMouseEvent
from PySide6.QtQuick import QQuickView

from firmware_bridge.backlight import set_backlight
from firmware_bridge.framebuffer import Framebuffer, console_hidden
from firmware_bridge.input_devices import InputDevices
from firmware_bridge.input_events import Touch

RECONNECT_MS = 500
# By bits in a pixel. In each, blue has the lowest bits.
FORMATS = {
    16: QImage.Format.Format_RGB16,
    24: QImage.Format.Format_BGR888,
    32: QImage.Format.Format_RGB32,
}
KEYS = {"\r": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab, "\b": Qt.Key.Key_Backspace}


class Panel(QObject):
    # Emitted on the reading thread, and handled on the screen's in the same order.
    _touched = Signal(object)
    _typed = Signal(str)

    def __init__(self, view: QQuickView, framebuffer: str) -> None:
        super().__init__()
        self._view = view
        self._down = self._dimmed = False
        self._opened = contextlib.ExitStack()
        self._opened.enter_context(console_hidden())
        self._framebuffer = self._opened.enter_context(contextlib.closing(Framebuffer(framebuffer)))
        self._touched.connect(self._touch, Qt.ConnectionType.QueuedConnection)
        self._typed.connect(self._type, Qt.ConnectionType.QueuedConnection)
        self._opened.callback(InputDevices(self._touched.emit, self._typed.emit).close)
        self._opened.callback(set_backlight, False)  # or systemd would restore a dim one at boot
        view.frameSwapped.connect(self._draw)
        self._timer = QTimer(self, interval=RECONNECT_MS)
        self._timer.timeout.connect(self._reconnect)
        self._timer.start()
        self._reconnect()

    def dim(self, dimmed: bool) -> None:
        if dimmed != self._dimmed:
            self._dimmed = dimmed
            set_backlight(dimmed)

    def close(self) -> None:
        self._timer.stop()
        self._opened.close()

    def _reconnect(self) -> None:
        if self._framebuffer.reconnect() and (mode := self._framebuffer.mode):
            set_backlight(self._dimmed)
            self._view.resize(mode.width_px, mode.height_px)
            self._draw()

    def _draw(self) -> None:
        mode = self._framebuffer.mode
        picture = self._view.screen().grabWindow(self._view.winId()).toImage()
        if mode and mode.bits in FORMATS and not picture.isNull():
            picture.convertTo(FORMATS[mode.bits])
            if mode.red_offset == 0:
                picture.rgbSwap()
            pixels = np.frombuffer(picture.constBits(), np.uint8)
            self._framebuffer.show(pixels.reshape(picture.height(), -1))

    def _touch(self, touch: Touch) -> None:
        left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        kind, button = QEvent.Type.MouseMove, none
        if touch.down != self._down:
            kind = QEvent.Type.MouseButtonPress if touch.down else QEvent.Type.MouseButtonRelease
            button, self._down = left, touch.down
        place = QPointF(touch.x * self._view.width(), touch.y * self._view.height())
        held = left if touch.down else none
        event = QMouseEvent(kind, place, place, button, held, Qt.KeyboardModifier.NoModifier)
        QGuiApplication.sendEvent(self._view, event)

    def _type(self, text: str) -> None:
        for letter in text:
            key = KEYS.get(letter, Qt.Key.Key_unknown)
            event = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, letter)
            QGuiApplication.sendEvent(self._view, event)
