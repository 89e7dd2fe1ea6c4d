"""An instrument with years of tests behind it, and a 12-megapixel camera that takes no time."""

import itertools
import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.instrument.file import load_instrument
from calibration.optics.constants import Optics
from calibration.simulation.inline.bead_frames import draw_slide, image_particles
from calibration.simulation.inline.rig import expose
from device.assays.beads import simulation
from device.records.entries import Result
from device.records.files import StoredFile
from device.simulated.camera import NOMINAL_EXPOSURE_US, SENSOR
from firmware_bridge.camera import RawFrame
from tests.device.records import stocking

INSTRUMENT = load_instrument(Path("imx477"))
BLUE = Optics(420, 3.1, distance_um=1500)
TESTS_A_DAY = 20
CONTROLS = {10: {"kind": "positive_control"}, 11: {"kind": "negative_control", "marker": None}}
DENSITIES = ("cells_per_mm2", "free_beads_per_mm2", "clumps_per_mm2")
TILE = (760, 1014)  # a quarter of the blue plane


def stock_tests(store, tests):
    """Each was exported, and has two fields whose files were archived. A tenth are controls."""
    model = stocking.bead_test(store)
    passed = Result(
        "passed",
        slides={"sample": model.result.slides["marker"]},
        accepted={"positive_fraction": [0.5, 1.0]},
    )
    released_by = []
    fields = store.database.rows("SELECT * FROM fields JOIN analyses USING (id)")

    def file(kind):
        return store.files.register(StoredFile(secrets.token_hex(32), kind, 2_000_000))

    def add(action, **columns):
        return store.audit.insert_sealed("device", action, **columns)

    with store.database.transaction():
        for number in range(2, tests + 1):
            control = CONTROLS.get(number % TESTS_A_DAY)
            if control:
                order, released_by = stocking.order(None, **control), [*released_by[-1:], number]
            else:
                panel = {"specimen": number, "markers": ["HER2"], "controls": released_by}
                order = stocking.order(f"S-{number:06d}", **panel)
            store.tests.begin(order)
            for field in fields:
                same = {name: field[name] for name in ("slide", "captured", "details")}
                new = add("field_captured", test_id=number, frame=file("frame"), **same)
                add("field_analysed", id=new, findings=field["findings"])
            store.tests.issue(number, passed if control else model.result)
        store.database.rows("UPDATE files SET pruned = 1")
        store.tests.mark_exported(range(1, tests + 1), "operator", "stock")


def stock_labels(store, first_test, labels):
    """The model's own calls, shared evenly among the fields of these tests."""
    tests = range(first_test, store.tests.count() + 1)
    fields = [field.id for test in tests for field in store.fields.of_test(test)]
    objects = {field: store.fields.facts(field)["objects"] for field in fields}
    turns = ((field, row) for row in itertools.count() for field in fields)
    with store.database.transaction():
        for field, row in itertools.islice(turns, labels):
            store.fields.label(field, row, objects[field][row]["label"], "model")


def computed_frames():
    """Endless frames of each slide, and of the dark. A specimen's field has 13,000 objects."""
    rng, even = np.random.default_rng(0), np.ones((2 * TILE[0], 2 * TILE[1]), np.float32)

    def shots(*lights):
        frames = [np.tile(expose(rng, 0 * even, SENSOR), (2, 2)) for _ in lights]
        for counts, light in zip(frames, lights, strict=True):
            counts[::2, ::2] = expose(rng, light, SENSOR)
        return itertools.cycle(frames)

    def fields(slide):
        if slide.cells_per_mm2:
            crowded = {name: getattr(simulation.CROWDED, name) for name in DENSITIES}
            slide = replace(slide, **crowded)
        particles = draw_slide(rng, slide, TILE[0] * TILE[1] * BLUE.pixel_um**2 / 1e6, BLUE)
        frame = image_particles(
            rng, particles, BLUE, TILE, replace(simulation.FLAWLESS, fill=0.5)
        ).frame
        rings = np.tile(np.divide(frame.counts, frame.reference, dtype=np.float32), (2, 2))
        return shots(rings, rings[::-1])

    slides = {
        "positive": simulation.POSITIVE,
        "negative": simulation.NEGATIVE,
        "beads": simulation.PLAIN_BEADS,
    }
    frames = {name: fields(slide) for name, slide in slides.items()}
    return frames | {"dark": shots(0 * even), "empty": shots(even, even)}


def stock_camera(simulator, frames):
    camera, light = simulator.camera, simulator.pins.pin(INSTRUMENT.light.pin)

    def capture():
        counts = next(frames[camera.slide if light.state else "dark"])
        counts[0, 0] += 1  # or the store would find that it has this frame already
        return RawFrame(counts, 4095, SENSOR.black, "BGGR", NOMINAL_EXPOSURE_US, 1.0, "imx477")

    camera.prepare, camera.capture = lambda *_: None, capture
