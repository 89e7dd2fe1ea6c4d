"""Whether the system clock can be believed. A Pi boots offline with a stale but plausible time."""

import time
from datetime import UTC, datetime
from pathlib import Path

SET_THIS_BOOT = ("run/systemd/timesync/synchronized", "run/holocyte-clock-set")
RTC_TOLERANCE_S = 60
EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)  # before this program's first release


def clock_trusted(root: Path = Path("/")) -> bool:
    """Set since boot by the network or an operator, or in step with a battery-backed clock."""
    if any((root / marker).exists() for marker in SET_THIS_BOOT):
        return True
    try:
        rtc_s = int((root / "sys/class/rtc/rtc0/since_epoch").read_text())
    except (OSError, ValueError):
        return False
    # Without its battery, a Pi 5's clock restarts from 1970.
    return rtc_s > EARLIEST.timestamp() and abs(rtc_s - time.time()) < RTC_TOLERANCE_S
