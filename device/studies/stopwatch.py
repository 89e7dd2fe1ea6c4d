"""Processor time, which other programs disturb far less than they do the clock."""

import time
from collections.abc import Callable

ENOUGH_S = 0.5


def cpu_ms(work: Callable[[], object]) -> float:
    """Summed over all threads. Quick work is repeated, and its median taken."""
    times_s: list[float] = []
    while sum(times_s) < ENOUGH_S and len(times_s) < 25:
        start = time.process_time()
        work()
        times_s.append(time.process_time() - start)
    return round(1000 * sorted(times_s)[(len(times_s) - 1) // 2], 1)
