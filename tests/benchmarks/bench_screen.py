"""Every action of the screen, from the tap until its outcome is drawn, on sites of two sizes.

python -m tests.benchmarks.bench_screen [--cpu]

The frames are an IMX477's, 12 megapixels, computed beforehand so that the exposure takes no time.
Everything after the camera is the product's own: light, store, assay, rules and QML.
A row gives its slowest tap. `--cpu` gives processor time, for a busy machine.
"""

import collections
import statistics
import sys
import tempfile
import time
from concurrent import futures
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from pathlib import Path

from device.daemon.worker import Daemon
from device.learning.site_models import install
from device.records.store import Store
from device.records.verification import problems
from device.simulated.instrument import Simulator
from device.simulated.script import PIN, Script
from device.simulated.tray import Tray
from firmware_bridge.watchdog import Watchdog
from models.card import load_set
from tests.benchmarks import stocked_site
from tests.device.screen.fingers import NEW_SLIDE, showing

# Archived tests; tests that are not exported or archived yet; labels.
SITES = ((500, 1, 100), (50_000, 10, 10_000))
CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter
FRAME_S = 0.02
PAGE_TARGET_S = 0.2
# The rows whose taps only lead from page to page, which the target is for.
PAGES = PAGE, ASK, LIST, FIND, OPEN, ZOOM, LABEL = (
    "Any other page or key",
    "Start a test, answer a question",
    "History, audit trail, control chart",
    "Search, or look an ID up",
    "Open a stored result or a panel",
    "Zoom into a field",
    "Open labelling, until its first cell",
)
CAPTURE = "Capture to result (target 600 ms)"
SLIDE = "Look into the holder"
CHANGE = "Change a limit, lot or ID; void"
BACK = "Roll back a model or calibration"
CALIBRATE = "A step of the calibration"
SIGN_IN = "Sign in"
CONTROL = "Positive control, HER2"
SUPERVISOR = (PAGE, ["More", "Supervisor"], "Limits")

# Each step is its row, its taps, and words that the screen then shows.
DAILY = [
    (PAGE, ["Sign out", "Demo", *PIN], "●"),
    (SIGN_IN, ["Sign in"], "Ready"),
    (ASK, ["New test", *"S-000004"], "Specimen ID"),
    (FIND, ["Next"], "tested before"),
    (ASK, ["Test it again", "HER2", "EpCAM", "Next"], "IgG"),
    (SLIDE, [NEW_SLIDE], "Put in the IgG"),
    (CAPTURE, ["Capture"], "HER2"),
    (SLIDE, [NEW_SLIDE], "Put in the HER2"),
    (CAPTURE, ["Capture"], "is elevated"),
    (PAGE, ["Details"], "Released by"),
    (ZOOM, ["The last field", "Zoom in", "Zoom in", "field"], "µm"),
    (PAGE, ["Back", "Back"], "is elevated"),
    (OPEN, ["Panel"], "Waiting"),
    (ASK, ["Next: EpCAM", "Cancel", "Cancel test", "Done"], "Ready"),
    (LIST, ["History", "Next page", "Previous page"], "Elevated"),
    (PAGE, ["Search", *"S-000002"], "S-000002"),
    (FIND, ["Find"], "SIM000002"),
    (OPEN, ["SIM000002", "Panel"], "Elevated"),
    (PAGE, ["Back", "Back", "Back", "Controls"], "Passed"),
    (LIST, [f"Chart: {CONTROL}"], "Runs still needed"),
    (PAGE, ["Back", "Back", "USB", "Export by date", "Back", "Back", "More"], "Label cells"),
    (LABEL, ["Label cells"], "Amplitude"),
    ("Label, skip, undo", ["2", "Skip", "Undo", "Undo"], "Labelled: 0"),
    (PAGE, ["Back", "Checks", "Check again"], "Take any slide out"),
    ("Self-test", ["Check"], "Passed"),
    (PAGE, ["Back", "Supervisor", "People", "Back", "Bead lots", "Back", "Site", "Back"], "Limits"),
    (LIST, ["Audit trail", "Next page", "Back", "Review labels", "model"], "Withdraw"),
    (PAGE, ["Back", "Back", "Model", "Back", "Calibration", "Back", "Limits"], "Margin"),
    (CHANGE, ["Margin over IgG, points", "9", "Save"], "Margin"),
    (PAGE, ["Back", "Back", "Back"], "Ready"),
]
RARE = [
    (PAGE, ["History", "Search", *"S-000003"], "S-000003"),
    (FIND, ["Find"], "SIM000003"),
    (OPEN, ["SIM000003", "Panel"], "Elevated"),
    (CHANGE, ["Options", "Correct the ID", "X", "Next", "Typing error"], "ID corrected"),
    (CHANGE, ["Back", "Options", "Void", "Wrong specimen ID", "Void"], "Voided"),
    ("Export one test", ["Options", "Export"], "Safe to remove"),
    (PAGE, ["OK", "Back", "Back", "Back"], "Ready"),
    SUPERVISOR,
    ("Retrain", ["Model", "Retrain from the labels"], " before, "),
    (BACK, ["Done", "Factory model", "Use it"], "In use"),
    (CALIBRATE, ["Back", "Calibration", "Calibrate now"], "step 1"),
    (CALIBRATE, ["Measure", "Measure"], "Calibration 2 is in use"),
    (PAGE, ["Done"], "Run controls"),
    SUPERVISOR,
    (BACK, ["Calibration", "Calibration 1", "Use it"], "In use"),
    (PAGE, ["Back", "Bead lots", "HER2", "L", "Next", *f"{date.today().year + 1}0101"], "-01-01"),
    (CHANGE, ["Next"], "Lot L,"),
    (ASK, ["Back", "Back", "Back", "Controls", CONTROL], "slide"),
    (SLIDE, [NEW_SLIDE], "Put in"),
    (CAPTURE, ["Capture"], "passed"),
    (PAGE, ["Done", "USB"], "Not exported"),
    ("Export the new tests with their frames", ["Export with frames"], "Safe to remove"),
    ("Back up", ["OK", "Back up"], "Safe to remove"),
    ("Archive after that backup", ["OK", "Archive and free space", "Archive"], "Safe to remove"),
]


@contextmanager
def started(data, frames):
    """The daemon, started, and the scripted operator."""
    simulator = Simulator(stocked_site.INSTRUMENT)
    stocked_site.stock_camera(simulator, frames)
    with Store(data, simulated=True, daemon=True) as store:
        daemon, tray = Daemon(simulator.machine(data), store, Watchdog({})), Tray(simulator.camera)
        daemon.listen(tray.follow)
        with closing(daemon):
            daemon.start()
            yield store, Script(daemon, simulator, tray, lambda _: None)


def stock(data, frames, archived, fresh, labels):
    with Store(data, simulated=True) as store:
        stocked_site.stock_tests(store, archived)
        install(store, load_set("beads"), "model")  # so that there is one to go back from
    with started(data, frames) as (store, script):
        script.commission()
        script.run_due_controls(2)
        for _ in range(fresh):
            script.run_test("specimen", "fresh")
        stocked_site.stock_labels(store, archived + 1, labels)


def tour(data, frames):
    """Each row's seconds."""
    times, freezes = collections.defaultdict(list), []
    with ExitStack() as opened:
        waiter, began = opened.enter_context(futures.ThreadPoolExecutor(1)), CLOCK()
        script = opened.enter_context(started(data, frames))[1]
        daemon = script.daemon
        screen = opened.enter_context(showing(daemon, data))
        screen.window.view.grabWindow()
        times["Start to sign-in, without Python's imports", None].append(CLOCK() - began)
        script.sign_in()
        screen.wait()

        def keep_drawing():
            settled, last = waiter.submit(daemon.settle), CLOCK()
            while futures.wait([settled], FRAME_S).not_done:
                screen.window.catch_up()
                freezes.append(CLOCK() - last)
                last = CLOCK()

        screen.settle = keep_drawing
        for steps in (DAILY, DAILY, DAILY, RARE):
            for step, (row, taps, words) in enumerate(steps):
                for index, tap in enumerate(taps):
                    if tap is NEW_SLIDE and screen.page != "Swap":
                        continue  # the instrument has looked by itself
                    point, began = screen.aim("Check now" if tap is NEW_SLIDE else tap), CLOCK()
                    screen.touch_at(point)
                    screen.wait()
                    screen.window.view.grabWindow()
                    times[row, (steps is RARE, step, index)].append(CLOCK() - began)
                    if row == CAPTURE:
                        screen.window.viewer.wait()
                        times["Capture until its field is drawn", None].append(CLOCK() - began)
                assert screen.reads(words), (taps, screen.texts)
    rows = {}
    for (row, _), taken in times.items():
        rows[row] = max(rows.get(row, 0), statistics.median(taken))
    return rows | {"Longest freeze of the screen in all of these": max(freezes)}


def verify(data):
    began = CLOCK()
    with Store(data) as store:
        assert not list(problems(store))
    return {"Verify, as the command does after that": CLOCK() - began}


def main():
    frames, columns = stocked_site.computed_frames(), []
    for site in SITES:
        with tempfile.TemporaryDirectory() as scratch:
            stock(Path(scratch, "data"), frames, *site)
            columns.append(tour(Path(scratch, "data"), frames) | verify(Path(scratch, "data")))
    names = ("Archived tests", "New tests", "Labels")
    for name, sizes in zip(names, zip(*SITES, strict=True), strict=True):
        print(f"{name:<46}" + "".join(f"{size:9,}   " for size in sizes))
    for row in columns[0]:
        print(f"{row:<46}" + "".join(f"{1000 * column[row]:9,.0f} ms" for column in columns))
    slowest = max(columns[-1][row] for row in PAGES)
    verdict = "met" if slowest <= PAGE_TARGET_S else "MISSED"
    print(f"Slowest page: {1000 * slowest:.0f} ms; target {1000 * PAGE_TARGET_S:.0f} ms: {verdict}")


if __name__ == "__main__":
    main()
