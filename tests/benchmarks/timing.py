"""Timing and printing for the benchmarks."""

import statistics
import time

# For `python -c`: runs a command, then prints its peak memory in kB.
PEAK_MEMORY = (
    "import sys; from device.cli.main import main; main(sys.argv[1:]);"
    "print(next(l for l in open('/proc/self/status') if 'VmHWM' in l).split()[1])"
)


def medians_ms(*jobs, rounds=9):
    """The jobs take turns, so that a busy machine slows them alike. One warm-up is not timed."""
    times = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(1000 * (time.perf_counter() - start))
    return [statistics.median(taken[1:]) for taken in times]
