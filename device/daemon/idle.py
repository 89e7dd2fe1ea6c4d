"""Left alone, the instrument dims its screen and stops looking into the holder.

The camera, which nothing then uses, stops by itself: see `firmware_bridge.camera_server`.
"""

import contextlib

from calibration.procedure.calibrated import Calibration
from device.daemon.station import FAULTS, Station

DIM_S = 240  # longer than cells take to settle, and a minute's warning of the usual lock


def dim_if_idle(station: Station) -> None:
    station.dimmed = station.monotonic() - station.used_s >= DIM_S


def note_use(station: Station) -> None:
    station.used_s = station.monotonic()


def wake_camera(station: Station) -> None:
    """It streams with the light off, ready for a capture, which is also what reports a fault."""
    calibration = station.calibration
    if isinstance(calibration, Calibration) and not any(
        check.status == "failed" for check in station.checks
    ):
        with contextlib.suppress(*FAULTS):
            station.rig().prepare(calibration.record.exposure_us, calibration.record.gain)
