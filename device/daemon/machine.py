"""All that the daemon needs from outside. The simulated instrument supplies the same."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from calibration.instrument.settings import Instrument
from device.diagnostics.wiring import open_rig
from device.update.layout import Installation
from firmware_bridge.clock import clock_trusted
from firmware_bridge.errors import HardwareError
from firmware_bridge.power import Power, read_power
from firmware_bridge.privileged import Privileged
from firmware_bridge.rig import Rig
from firmware_bridge.usb import UsbDrive

LOOK_EVERY_S = 0.7  # changing a slide by hand leaves the holder empty for longer


@dataclass(frozen=True)
class Host:
    """The installed system around the service. A simulated instrument has none."""

    installation: Installation
    root: Privileged


@dataclass(frozen=True)
class Machine:
    """`rig` is the fault itself where the pins could not be opened, for the self-test to show.

    Each self-test then tries `open_rig`.
    """

    instrument: Instrument
    rig: Rig | HardwareError
    drive: UsbDrive
    read_power: Callable[[], Power]
    now: Callable[[], datetime]
    clock_trusted: Callable[[], bool]
    set_clock: Callable[[datetime], None]
    power_off: Callable[[], None]
    look_every_s: float | None = LOOK_EVERY_S  # into the holder; None looks only when asked
    host: Host | None = None
    open_rig: Callable[[Instrument], Rig] = open_rig


def with_pins(machine: Machine) -> Machine:
    """The same machine, after an attempt to open its pins if they are not open."""
    if isinstance(machine.rig, Rig):
        return machine
    try:
        return replace(machine, rig=machine.open_rig(machine.instrument))
    except HardwareError as error:
        fault = HardwareError(error.code, error.detail)
    gc.collect()  # gpiozero reserves a pin for as long as the traceback holds its half-made device
    return replace(machine, rig=fault)


def real_machine(instrument: Instrument) -> Machine:
    root = Privileged()
    closed = Machine(
        instrument,
        HardwareError("gpio_unavailable"),
        UsbDrive(root.eject),
        read_power,
        lambda: datetime.now(UTC),
        clock_trusted,
        root.set_clock,
        root.power_off,
        host=Host(Installation(), root),
    )
    return with_pins(closed)
