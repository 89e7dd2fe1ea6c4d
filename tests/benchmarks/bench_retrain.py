"""Retraining through the commands: its time and memory, its gain on unseen frames, and noise.

Simulating the frames takes minutes; `--frames DIR` keeps them for the next run.
"""

import argparse
import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from device.cli.main import main as command
from tests.benchmarks.memory import PEAK_MEMORY
from tests.device.learning.sites import SITES, read_table, write_table
from tests.device.learning.trial import score

SIDE_UM = 1400
FRAMES = {"labelled": 18, "unseen": 16}
LABELS = 1000
LARGE = "8 µm beads"


def holocyte(*words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        command([*map(str, words), "--json"])
    return [json.loads(line) for line in printed.getvalue().splitlines()]


def true_rows(folder):
    return [row | {"file": folder / row["file"]} for row in read_table(folder / "labels.csv")]


def bring_in(site, folder, rows, data):
    table = write_table(data.with_suffix(".csv"), rows)
    return holocyte("label", "import", table, "--data", data, *site.options(folder))[-1]["labels"]


def gain(name, frames, data, only_cells):
    site, labelled, unseen = SITES[name], frames / name / "labelled", frames / name / "unseen"
    rows = [row for row in true_rows(labelled) if row["kind"] == "cell" or not only_cells]
    bring_in(site, labelled, rows[:LABELS], data)
    (record,) = holocyte("retrain", "--data", data)
    analyze = ("analyze", unseen / "frames", "--assay=beads", *site.options(unseen))
    before, after = (
        score(holocyte(*analyze, *more), unseen, site, SIDE_UM) for more in ((), ("--data", data))
    )
    print(
        f"{name + ', cells only' * only_cells:<26}{after['cells']:5} cells"
        f"  error {before['error']:6.1%} -> {after['error']:5.1%}"
        f" (ratio {after['error'] / before['error']:.2f})"
        f"  false cells {before['false_cells']:3} -> {after['false_cells']:2}"
        f"  free beads {before['free_beads_found']:4.0%} -> {after['free_beads_found']:4.0%}"
        f"  frames refused {before['refused']} -> {after['refused']}"
        f"  {'accepted' if record['accepted'] else record['reason']['message']}",
        flush=True,
    )


def gains(frames, scratch):
    print(f"Target: on a shift, {LABELS} labels halve the error on unseen frames (ratio <= 0.5)")
    cases = [(name, False) for name in SITES] + [(LARGE, True), ("4.5 µm beads", True)]
    for index, (name, only_cells) in enumerate(cases):
        gain(name, frames, scratch / f"gain{index}", only_cells)


def noise(frames, scratch):
    folder, refused = frames / LARGE / "labelled", 0
    rows = true_rows(folder)[:LABELS]
    for seed in range(20):
        labels = np.random.default_rng(seed).permutation([row["label"] for row in rows])
        shuffled = [row | {"label": label} for row, label in zip(rows, labels, strict=True)]
        bring_in(SITES[LARGE], folder, shuffled, scratch / "noise")
        refused += not holocyte("retrain", "--data", scratch / "noise")[0]["accepted"]
    print(f"Shuffled labels refused: {refused} of 20 (target: 20)")


def speed(frames, scratch):
    data, labels = scratch / "speed", 0
    for name, part in ((LARGE, "labelled"), (LARGE, "unseen"), ("no shift", "labelled")):
        rows = true_rows(frames / name / part)[: round(1.1 * (3000 - labels))]
        labels += bring_in(SITES[name], frames / name / part, rows, data)
    for state in ("cached", "uncached"):
        copy = shutil.copytree(data, scratch / state)
        if state == "uncached":
            shutil.rmtree(copy / "cache")
        start, used = time.perf_counter(), sum(os.times()[2:4])
        printed = subprocess.run(
            [sys.executable, "-c", PEAK_MEMORY, "retrain", f"--data={copy}"],
            capture_output=True,
            check=True,
        ).stdout
        print(
            f"holocyte retrain, {labels} {state} labels: {time.perf_counter() - start:.2f} s"
            f" ({sum(os.times()[2:4]) - used:.2f} s of CPU),"
            f" peak {int(printed.split()[-1]) / 1024:.0f} MB (targets when cached: 5 s, 300 MB)"
        )


def main():
    parts = {part.__name__: part for part in (speed, gains, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    print(f"Retraining, simulated frames, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        frames = (args.frames or Path(scratch)).absolute()
        for seed, (name, site) in enumerate(SITES.items()):
            for index, (part, count) in enumerate(FRAMES.items()):
                if not (frames / name / part).exists():
                    site.write(frames / name / part, [seed, index], count, SIDE_UM)
        for name in [args.only] if args.only else parts:
            parts[name](frames, Path(scratch))


if __name__ == "__main__":
    main()
