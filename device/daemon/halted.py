"""What the screen talks to when the daemon cannot start: the fault, and what may still be done."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from device.daemon import views
from device.daemon.contract import BusyView, State, starting_state
from device.daemon.sighting import Viewfinder
from device.daemon.trace import coded
from device.faults import Coded
from device.records.progress import Progress


class Halted:
    """Once `repair` has returned, `restart` is called, so that systemd starts the daemon afresh."""

    def __init__(
        self,
        error: Coded,
        power_off: Callable[[], None],
        repair: Callable[[Progress], object],
        export_support: Callable[[Progress], object] = lambda _: None,
    ) -> None:
        logging.getLogger(__name__).error("Halted by %s: %s", error.code, error.detail)
        self.state: State = starting_state(False, views.fault(error))
        self.viewfinder = Viewfinder()
        self.restart: Callable[[], None] = lambda: None
        self._power_off = power_off
        self._repair = repair
        self._export_support = export_support
        self._listeners: list[Callable[[State], object]] = []
        self._worker = ThreadPoolExecutor(1)  # the screen's thread must go on feeding the watchdog

    def ask(self, action: str, /, **values: object) -> Future[Any]:
        return self._worker.submit(self._act, action)

    def listen(self, listener: Callable[[State], object]) -> None:
        self._listeners.append(listener)

    def press(self) -> None:
        """There is nothing to capture."""

    def interrupt(self) -> None:
        """Nothing here can be stopped."""

    def _act(self, action: str) -> object:
        try:
            if action == "shut_down":
                self._power_off()
            if action == "export_support":
                return self._export_support(lambda fraction: self._show(fraction, "write"))
            if action != "repair":
                return None
            done = self._repair(lambda fraction: self._show(round(fraction, 2)))
        except Exception as error:
            raise coded(error) from None
        finally:
            self._show(None)
        self.restart()
        return done

    def _show(self, fraction: float | None, stage: str = "check_records") -> None:
        busy = BusyView(stage=stage, fraction=fraction or 0, stoppable=False)
        state = self.state | {"busy": None if fraction is None else busy}
        if state != self.state:
            self.state = state
            for listener in self._listeners:
                listener(state)
