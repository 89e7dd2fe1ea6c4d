"""The panel's backlight, where Linux can set it. An HDMI panel's is usually out of reach."""

import contextlib
import math
from pathlib import Path

DIM_SHARE = 0.15  # rounded up, so that a light with few steps never goes out and looks dead


def set_backlight(dimmed: bool, root: Path = Path("/")) -> None:
    for light in root.glob("sys/class/backlight/*"):
        with contextlib.suppress(OSError, ValueError):
            full = int((light / "max_brightness").read_text())
            (light / "brightness").write_text(str(math.ceil(DIM_SHARE * full) if dimmed else full))
