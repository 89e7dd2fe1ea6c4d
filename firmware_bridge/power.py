"""The board's supply voltage and temperature, from sysfs."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

THROTTLE_C = 80.0  # where the firmware starts to slow the processor


@dataclass(frozen=True)
class Power:
    """A reading is None on a machine without that sensor."""

    under_voltage: bool | None = None
    temperature_c: float | None = None

    @property
    def fault_codes(self) -> tuple[str, ...]:
        hot = self.temperature_c is not None and self.temperature_c >= THROTTLE_C
        return ("under_voltage",) * bool(self.under_voltage) + ("overheating",) * hot


def read_power(root: Path = Path("/")) -> Power:
    """The kernel holds an under-voltage alarm for two seconds, so poll at least that often."""
    under_voltage = temperature_c = None
    for monitor in root.glob("sys/class/hwmon/hwmon*"):
        with contextlib.suppress(OSError, ValueError):
            name = (monitor / "name").read_text().strip()
            if name == "rpi_volt":
                under_voltage = bool(int((monitor / "in0_lcrit_alarm").read_text()))
            elif name == "cpu_thermal":
                temperature_c = int((monitor / "temp1_input").read_text()) / 1000
    return Power(under_voltage, temperature_c)
