"""Whether there is a screen. Qt aborts the process when there is none, so this asks without it."""

import os
import sys


def has_display(*, unseen_counts: bool = False) -> bool:
    platform = os.environ.get("QT_QPA_PLATFORM", "").partition(":")[0]
    if platform in ("offscreen", "minimal"):
        return unseen_counts
    desktop = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(desktop or platform in ("linuxfb", "eglfs") or sys.platform == "darwin")
