"""The LED or laser: plain on and off, since software PWM would band a rolling shutter."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import gpiozero

from firmware_bridge.errors import HardwareError
from firmware_bridge.pins import Lid


class Light:
    """On only inside `held`, for at most `max_on_s`, and only while the lid is shut."""

    def __init__(
        self, pin: int, pins: gpiozero.Factory, max_on_s: float, lid: Lid | None = None
    ) -> None:
        self._output = gpiozero.DigitalOutputDevice(pin, initial_value=False, pin_factory=pins)
        self._max_on_s = max_on_s
        self._lid = lid
        self._lock = threading.RLock()  # re-entered by a signal handler
        self._cut_by: str | None = None
        if lid is not None:
            lid.on_open(lambda: self._cut("lid_open"))

    @contextmanager
    def held(self, on: bool = True) -> Iterator[None]:
        """Hold the light on, or off for a dark frame. Raises if that was interrupted."""
        limit = threading.Timer(self._max_on_s, self._cut, ["light_timeout"])
        limit.daemon = True
        try:
            with self._lock:
                if self._output.closed:
                    raise HardwareError("stopping")
                self._cut_by = None
                if self._lid is not None and not self._lid.shut:
                    raise HardwareError("lid_open")
                if on:
                    limit.start()
                    self._output.on()
            yield
        finally:
            self._off()
            limit.cancel()
        if self._cut_by is not None:
            raise HardwareError(self._cut_by)

    def close(self) -> None:
        with self._lock:
            self._cut("stopping")
            self._output.close()

    def _cut(self, code: str) -> None:
        with self._lock:
            self._off()
            self._cut_by = self._cut_by or code

    def _off(self) -> None:
        with self._lock:
            if not self._output.closed:
                self._output.off()


def off_on_signals(close_light: Callable[[], object], then: Callable[[], object]) -> None:
    """An unhandled SIGTERM or SIGHUP skips all clean-up, and a Pi keeps driving the pin."""

    def handle(_number: int, _frame: object) -> None:
        close_light()
        then()

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handle)
