"""The daemon: one thread that does one action at a time, and publishes the state after each."""

import functools
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from calibration.errors import CodedError
from device.assays.catalogue import definition_of
from device.daemon import idle, lifecycle, slide_change, updating, views
from device.daemon.actions import keep_watch, perform
from device.daemon.contract import BusyView, FaultView, State, starting_state
from device.daemon.holder import HolderWatch
from device.daemon.machine import Machine
from device.daemon.state import snapshot
from device.daemon.station import Software, Station
from device.daemon.trace import coded, traced
from device.records.store import Store
from firmware_bridge.rig import Rig
from firmware_bridge.watchdog import Watchdog

Job = Callable[[Station], Any]

TICK_S = 1.0  # the kernel holds an under-voltage alarm for two seconds
STALLED_S = 180.0  # the longest silent step is syncing and releasing a slow USB drive
CLOSING_S = 5.0
# These may test the light and the camera, which a look into the holder would disturb.
USES_RIG = (
    "self_test",
    "repair",
    "archive",
    "use_model",
    "use_calibration",
    "begin_calibration",
    "restore_backup",
)


def _nothing(_: Station) -> None:
    """The state is published after any job."""


class Daemon:
    """Every public method may be called from any thread. Listeners run on the worker's."""

    def __init__(
        self,
        machine: Machine,
        store: Store,
        watchdog: Watchdog,
        monotonic: Callable[[], float] = time.monotonic,
        software: Software | None = None,
    ) -> None:
        definition = definition_of(machine.instrument.assay)
        self._station = Station(
            machine, store, self._progress, monotonic, software or Software(), definition
        )
        self.viewfinder = self._station.viewfinder
        self._holder = HolderWatch(machine.look_every_s, lambda: self._submit(_nothing, brief=True))
        self._watchdog = watchdog
        self._jobs: queue.SimpleQueue[tuple[int, Job, Future[Any], bool] | None] = (
            queue.SimpleQueue()
        )
        self._unfinished = 0
        self._lock = threading.RLock()
        self._asked = self._at_work = self._stopped = 0  # numbers of jobs
        self._failure = ""
        self._listeners: list[Callable[[State], object]] = []
        self._fed: Callable[[], None] = lambda: None
        self._power_read_s = -TICK_S
        self._alarm: FaultView | None = None
        self._heard: Rig | None = None
        self._thread = threading.Thread(target=self._work, name="daemon", daemon=True)
        self.state: State = starting_state(store.simulated)

    def listen(self, listener: Callable[[State], object]) -> None:
        self._listeners.append(listener)

    def start(self) -> Future[Any]:
        """The future is done when the self-test is."""
        started = self._submit(self._use(updating.start))
        self._hear_button()
        self._thread.start()
        self._holder.start()
        return started

    def ask(self, action: str, /, *values: object, **named: object) -> Future[Any]:
        """The future holds the action's value or its coded fault; `state` is new by then."""

        def act(station: Station) -> object:
            if action != "touch":
                self._alarm = None
            if action in USES_RIG:
                self._holder.pause()
            return perform(station, action, *values, **named)

        return self._submit(self._use(act), brief=action == "touch")

    def press(self) -> None:
        """A press during other work is dropped: queued, it would capture the same field again.

        One at a dimmed screen only wakes it.
        """
        with self._lock:
            if self.state["dimmed"]:
                self.ask("touch")
            elif not self._unfinished:
                self._submit(self._use(self._pressed))

    def interrupt(self) -> None:
        """Stop all that was asked so far, begun or not, at the next point where that is safe."""
        with self._lock:
            self._stopped = self._asked

    def settle(self) -> State:
        """Wait for all that was asked so far."""
        self._submit(_nothing).result()
        return self.state

    def close_light(self) -> None:
        """Put the light out for good. A signal handler may call this."""
        if isinstance(rig := self._station.machine.rig, Rig):
            rig.light.close()

    def close(self) -> None:
        """The light goes off first. A test under way is stored as interrupted at the next start."""
        self._holder.close()
        self.close_light()
        self._listeners.clear()
        self.interrupt()
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join(CLOSING_S)
        self._holder.pause()
        if isinstance(rig := self._station.machine.rig, Rig):
            rig.close()

    def _hear_button(self) -> None:
        """Pins that could not be opened at the start may open at a later self-test."""
        if isinstance(rig := self._station.machine.rig, Rig) and rig is not self._heard:
            rig.button.on_press(self.press)
            self._heard = rig

    def _use(self, job: Job) -> Job:
        """A job that somebody asked for. It wakes the instrument, which is idle from its end."""

        def used(station: Station) -> object:
            woken, station.dimmed = station.dimmed, False
            try:
                return job(station)
            finally:
                idle.note_use(station)
                if woken:
                    self._submit(idle.wake_camera, brief=True)

        return used

    def _submit(self, job: Job, *, brief: bool = False) -> Future[Any]:
        """A `brief` job is not work, so a press during it is kept."""
        future: Future[Any] = Future()
        with self._lock:
            self._unfinished += not brief
            self._asked += 1
            self._jobs.put((self._asked, job, future, brief))
        return future

    def _work(self) -> None:
        with self._watchdog.working(STALLED_S) as self._fed:
            while True:
                self._fed()
                try:
                    item = self._jobs.get(timeout=TICK_S)
                except queue.Empty:
                    self._refresh()
                    continue
                if item is None:
                    return
                self._run(*item)

    def _run(self, number: int, job: Job, future: Future[Any], brief: bool) -> None:
        self._at_work = number
        try:
            conclude = functools.partial(future.set_result, job(self._station))
        except Exception as error:
            conclude = functools.partial(future.set_exception, traced(self._station, error))
        self._hear_button()
        self._refresh(finished=not brief)
        conclude()

    def _pressed(self, station: Station) -> None:
        """Nobody waits for a press, so its fault stays in the state until the next action."""
        self._alarm = None
        try:
            perform(station, "press")
        except Exception as error:
            self._alarm = views.fault(traced(station, error))

    def _progress(self, stage: str, fraction: float = 0.0, *, stoppable: bool = False) -> None:
        self._fed()
        self._watch_power()
        if stoppable and self._at_work <= self._stopped:
            raise CodedError("stopped")
        busy = BusyView(stage=stage, fraction=round(fraction, 2), stoppable=stoppable)
        self._publish(self.state | {"busy": busy})

    def _watch_power(self) -> None:
        if self._station.monotonic() - self._power_read_s >= TICK_S / 2:
            self._power_read_s = self._station.monotonic()
            lifecycle.watch_power(self._station)

    def _refresh(self, finished: int = 0) -> None:
        try:
            self._watch_power()
            lifecycle.watch_clock(self._station)
            idle.dim_if_idle(self._station)
            keep_watch(self._station)
            state = snapshot(self._station, self._alarm)
            self._failure = ""
        except Exception as error:
            failure = self.state["failure"]
            if self._failure != repr(error):  # it comes again at every tick
                self._failure, failure = repr(error), views.fault(traced(self._station, error))
            state = self.state | {"failure": failure, "busy": None, "dimmed": self._station.dimmed}
        with self._lock:
            self._unfinished -= finished
        self._publish(state)
        self._holder.look = slide_change.wanted_look(self._station)

    def _publish(self, state: State) -> None:
        if state != self.state:
            self.state = state
            for listener in list(self._listeners):
                try:
                    listener(state)
                except Exception as error:  # such as a closed log; the test matters more
                    coded(error)
