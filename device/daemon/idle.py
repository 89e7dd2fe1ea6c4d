"""Left alone, the instrument dims its screen and stops looking into the holder.

The camera, which nothing then uses, stops by itself: see `firmware_bridge.camera_server`.
"""

import contextlib

from calibration.procedure.calibrated import Calibration
from device.daemon.people import lock_after_s
from device.daemon.station import FAULTS, Station

WARNING_S = 60  # it dims this long before it would lock, so that a touch can put off the lock
SOONEST_S = 60  # changing a slide must not dim it
LATEST_S = 240  # longer than cells take to settle; a site's later lock keeps no camera warm


def dim_if_idle(station: Station) -> None:
    dim_s = min(max(lock_after_s(station) - WARNING_S, SOONEST_S), LATEST_S)
    station.dimmed = station.monotonic() - station.used_s >= dim_s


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
