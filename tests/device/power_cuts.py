"""Cuts the power at the nth change to the file system, in a child process that ends on the spot.

No clean-up runs, and each file that was written but not synced is left empty.
"""

import contextlib
import os
import sys
import traceback
import warnings

CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.link", "os.symlink"}
CUT = 9


def cut_at(step, work):
    """Returns whether the power went before `work` ended. It is given a stand-in for `os.sync`."""
    with warnings.catch_warnings(action="ignore"):  # the child uses none of the other threads
        child = os.fork()
    if not child:
        try:
            work(_arm(step))
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, CUT)
    return status == CUT


def _arm(step):
    unsynced, left = set(), [step]

    def watch(event, values):
        writes = event == "open" and not isinstance(values[0], int) and values[2] & os.O_CREAT
        if not (writes or event in CHANGES) or left[0] < 0:
            return
        left[0] -= 1
        if left[0] < 0:
            for path in unsynced:
                with contextlib.suppress(OSError):
                    os.truncate(path, 0)
            os._exit(CUT)
        if writes:
            unsynced.add(os.path.realpath(values[0]))
        elif event == "os.remove":
            unsynced.discard(os.path.realpath(values[0]))
        elif event == "os.rename" and os.path.realpath(values[0]) in unsynced:
            unsynced.add(os.path.realpath(values[1]))

    os.fsync = lambda descriptor: unsynced.discard(os.path.realpath(f"/dev/fd/{descriptor}"))
    sys.addaudithook(watch)
    return unsynced.clear
