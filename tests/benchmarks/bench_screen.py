"""From the button to the result drawn on the screen, and opening the history.

OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.bench_screen [STORED_TESTS]

The frames are an IMX477's, 12 megapixels, computed beforehand so that the exposure takes no time.
Everything after the camera is the product's own: light, store, assay, rules and QML.
"""

import itertools
import statistics
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.calibrated import Calibration, CalibrationRecord
from calibration.instrument_file import load_instrument
from calibration.optics import Optics
from calibration.record import save_calibration
from calibration.simulation.bead_frames import draw_slide, image_particles
from calibration.simulation.inline_rig import expose
from device.records.store import Store
from device.simulated import slides
from device.simulated.camera import FLAWLESS, SENSOR
from device.simulated.instrument import Simulator
from device.simulated.script import Script
from device.simulated.tray import Tray
from device.workflow.daemon.worker import Daemon
from firmware_bridge.camera import RawFrame
from firmware_bridge.watchdog import Watchdog
from tests.benchmarks import bench_history
from tests.device.screen.fingers import showing

INSTRUMENT = load_instrument(Path("imx477"))
BLUE = Optics(420, 3.1, distance_um=1500)
TILE = (760, 1014)  # a quarter of the blue plane
EXPOSURE_US, ROUNDS = 15_000, 7


def sensor_frame(rng, light):
    counts = np.tile(expose(rng, 0 * light, SENSOR), (2, 2))
    counts[::2, ::2] = expose(rng, light, SENSOR)
    return RawFrame(counts, 4095, SENSOR.black, "BGGR", EXPOSURE_US, 1.0, "imx477")


def fields(rng, slide):
    """Enough cells for a whole slide in one field, with its free beads."""
    slide = replace(slide, cells_per_mm2=8, free_beads_per_mm2=slide.free_beads_per_mm2 / 3)
    particles = draw_slide(rng, slide, TILE[0] * TILE[1] * BLUE.pixel_um**2 / 1e6, BLUE)
    frame = image_particles(rng, particles, BLUE, TILE, replace(FLAWLESS, fill=0.5)).frame
    rings = np.tile(np.divide(frame.counts, frame.reference, dtype=np.float32), (2, 2))
    return itertools.cycle([sensor_frame(rng, view) for view in (rings, rings[::-1])])


def stock_camera(simulator, data):
    rng, even = np.random.default_rng(0), np.ones((2 * TILE[0], 2 * TILE[1]), np.float32)
    dark, empty = sensor_frame(rng, 0 * even), sensor_frame(rng, even)
    frames = {name: fields(rng, slides.BEAD_SLIDES[name]) for name in ("positive", "negative")}
    frames["empty"] = itertools.repeat(empty)
    camera = simulator.camera
    camera.prepare = lambda *_: None

    def capture():
        if not simulator.pins.pin(INSTRUMENT.light.pin).state:
            return dark
        frame = next(frames[camera.slide])
        frame.counts[0, 0] += 1  # or the store would find that it has this frame already
        return frame

    camera.capture = capture
    record = CalibrationRecord(
        **INSTRUMENT.optics.model_dump(),
        created_utc=simulator.now().isoformat(),
        assay="beads",
        sensor="imx477",
        full_scale=4095,
        black_level=SENSOR.black,
        exposure_us=EXPOSURE_US,
        gain=1,
        hot_pixels=0,
    )
    flat = np.full_like(empty.counts, round(empty.counts[::2, ::2].mean()))
    raw = {"dark": np.full_like(flat, SENSOR.black), "reference": flat}
    save_calibration(data, Calibration(record, **raw, hot_pixels=np.empty((0, 2), np.intp)), raw)


def until_drawn(screen, daemon, start, page):
    """Milliseconds on the clock, and of processor time, from `start` until `page` is drawn."""
    began = time.perf_counter(), time.process_time()
    start()
    daemon.settle()
    screen.window.catch_up()
    daemon.settle()  # what the new page asks for
    screen.window.catch_up()
    screen.window.view.grabWindow()
    taken = 1000 * (time.perf_counter() - began[0]), 1000 * (time.process_time() - began[1])
    assert screen.page == page, screen.texts
    return taken


def show(name, times, target_ms):
    clock_ms, processor_ms = map(statistics.median, zip(*times, strict=True))
    print(f"{name:<58}{clock_ms:9.1f} ms  target {target_ms} ms  (processor {processor_ms:.0f} ms)")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        data, simulator = Path(scratch, "data"), Simulator(INSTRUMENT)
        bench_history.stock(data)
        stock_camera(simulator, data)
        store = Store(data, simulated=True, daemon=True)
        daemon, tray = Daemon(simulator.machine(data), store, Watchdog({})), Tray(simulator.camera)
        daemon.listen(tray.follow)
        daemon.start().result()
        script = Script(daemon, simulator, tray, lambda _: None)
        script.commission()
        script.run_due_controls()
        presses, openings = [], []
        with store, closing(daemon), showing(daemon, data) as screen:
            for _ in range(ROUNDS):
                screen.tap("New test", "Demo", "X", "Next", "HER2", "Next")
                screen.tap("Capture", "Slide is changed")
                presses.append(until_drawn(screen, daemon, simulator.press_button, "Result"))
                assert screen.reads("Elevated"), screen.texts
                screen.tap("Done")
                openings.append(
                    until_drawn(screen, daemon, lambda: screen.touch("History"), "History")
                )
                screen.tap("Back")
            field = store.fields.of_test(store.tests.count())[-1]
            objects = len(store.fields.facts(field.id)["objects"])
        show(f"Press to result on screen, 12 MP, {objects} objects", presses, 500)
        show(f"Tap to history on screen, {bench_history.TESTS:,} tests", openings, 200)


if __name__ == "__main__":
    if sys.argv[1:]:
        bench_history.TESTS = int(sys.argv[1])
    main()
