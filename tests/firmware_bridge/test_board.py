"""Power and clock, read from a folder laid out like a Pi's /sys and /run."""

import time

import pytest

from firmware_bridge import clock
from firmware_bridge.power import Power, read_power

NOW_S = 1_800_000_000


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{content}\n")
    return root


@pytest.mark.parametrize(
    ("alarm", "millidegrees", "codes"),
    [(0, 55_000, ()), (1, 55_000, ("under_voltage",)), (0, 81_500, ("overheating",))],
)
def test_low_voltage_and_heat_are_found_whatever_the_monitors_numbers(
    tmp_path, alarm, millidegrees, codes
):
    files = {
        "0/name": "pwmfan",
        "1/name": "cpu_thermal",
        "1/temp1_input": millidegrees,
        "4/name": "rpi_volt",
        "4/in0_lcrit_alarm": alarm,
    }
    power = read_power(
        lay_out(tmp_path, {f"sys/class/hwmon/hwmon{k}": v for k, v in files.items()})
    )
    assert (power.fault_codes, power.temperature_c) == (codes, millidegrees / 1000)


def test_a_machine_without_sensors_claims_nothing(tmp_path):
    assert read_power(tmp_path) == Power(None, None)


@pytest.mark.parametrize(
    ("files", "trusted"),
    [
        ({}, False),
        ({"sys/class/rtc/rtc0/since_epoch": 25}, False),
        ({"sys/class/rtc/rtc0/since_epoch": NOW_S - 86_400}, False),
        ({"sys/class/rtc/rtc0/since_epoch": NOW_S - 1}, True),
        ({"run/systemd/timesync/synchronized": ""}, True),
        ({"run/holocyte-clock-set": ""}, True),
    ],
)
def test_a_plausible_clock_is_not_enough(tmp_path, monkeypatch, files, trusted):
    monkeypatch.setattr(time, "time", lambda: NOW_S)
    assert clock.clock_trusted(lay_out(tmp_path, files)) is trusted
