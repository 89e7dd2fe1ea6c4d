"""The store with 50,000 tests, and what storing adds to a press with a 12-megapixel frame."""

import itertools
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from calibration.frame import Frame
from device.records.findings import describe
from device.records.room import tests_that_fit
from device.records.store import Store
from device.records.verification import problems
from device.reports.export import export
from device.upkeep.speed import medians_ms
from tests.device.records import stocking

TESTS = 50_000
SENSOR = (3040, 4056)


def stock(folder):
    """Through the store's own calls, but in one transaction; each test has two fields."""
    with Store(folder, simulated=True) as store, store.database.transaction():
        stocking.control_test(store)
        model = stocking.bead_test(store)
        for number in range(2, TESTS):
            record = store.tests.begin(stocking.order(f"S-{number:06d}"))
            for slide in ("control", "marker"):
                store.fields.share(model.id, record.id, slide)
            store.tests.issue(record.id, model.result)
            if number == 2:  # thumbnails for every test would make a file of 1.5 GB
                model = record
                store.database.rows("DELETE FROM thumbnails WHERE field_id > 3")


def show(name, taken_ms, target=""):
    print(f"{name:<58}{taken_ms:9.1f} ms  {target}".rstrip(), flush=True)


def bench_history(folder):
    def opened(job):
        def run():
            with Store(folder, daemon=True) as store:
                job(store)

        return run

    jobs = {
        "the newest page": lambda store: store.tests.history(),
        "search for the oldest ID": lambda store: store.tests.history("s-000002"),
        "search that finds nothing": lambda store: store.tests.history("nothing"),
        "what Home shows": lambda store: (
            tests_that_fit(store),
            store.tests.controls("beads", "positive_control"),
            store.tests.unexported(),
        ),
    }
    for name, taken_ms in zip(jobs, medians_ms(*map(opened, jobs.values())), strict=True):
        show(f"Open {TESTS:,} tests, and {name}", taken_ms, "target 200 ms")


def bench_press(store):
    reference, dark, *counts = (stocking.frame(seed, SENSOR).counts for seed in range(4))
    analysed = stocking.bead_field((60, 60, 60, 60, 60))
    turns = itertools.cycle(counts)

    def press(bayer):
        record = store.tests.begin(stocking.order())
        frame, optics = Frame(next(turns), reference, dark), replace(stocking.OPTICS, bayer=bayer)
        field_id = store.fields.save_frame(record.id, "marker", frame, optics)
        store.fields.count(field_id, describe(analysed))
        store.tests.issue(record.id, stocking.bead_result())

    for name, bayer in (("colour", "BGGR"), ("mono", None)):
        (taken_ms,) = medians_ms(lambda bayer=bayer: press(bayer))
        show(f"Store a 12 MP {name} frame, 300 cells and the result", taken_ms, "part of 500 ms")


def bench_copies(store, to):
    day = [stocking.bead_test(store).id for _ in range(40)]
    show("Export a day's 40 tests", *medians_ms(lambda: export(store, to, day), rounds=1))
    start = time.perf_counter()
    assert not list(problems(store))
    show(f"Verify {TESTS:,} tests", 1000 * (time.perf_counter() - start))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "data")
        stock(folder)
        bench_history(folder)
        with Store(folder, daemon=True) as store:
            bench_press(store)
            bench_copies(store, Path(scratch))


if __name__ == "__main__":
    main()
