"""Learning through the commands: its time and memory, its gain on unseen frames, and noise.

Simulating the frames takes minutes; `--frames DIR` keeps them for the next run.
"""

import argparse
import io
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import tifffile

from device.cli.main import main as command
from tests.benchmarks.memory import PEAK_MEMORY
from tests.device.learning.sites import SITES, read_table, write_table
from tests.device.learning.trial import score

SIDE_UM = 1400
FRAMES = {"labelled": 18, "unseen": 16}
LABELS = 1000
SPEED_LABELS = (1_000, 3_000, 10_000)
LARGE = "8 µm beads"


def holocyte(*words):
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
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


def measured(*words):
    """A command's seconds and peak megabytes, start-up included."""
    start = time.perf_counter()
    program = [sys.executable, "-c", PEAK_MEMORY, *map(str, words)]
    printed = subprocess.run(program, capture_output=True, check=True).stdout
    return time.perf_counter() - start, int(printed.split()[-1]) / 1024


def copied_rows(folder, to, labels):
    """So many true labels, on copies of the frames that differ in a corner pixel."""
    rows, true = [], true_rows(folder)
    to.mkdir()
    for copy in range(math.ceil(labels / len(true))):
        for path in {row["file"] for row in true}:
            counts = tifffile.imread(path)
            counts[0, 0] += copy
            tifffile.imwrite(to / f"{copy}-{path.name}", counts)
        rows += [row | {"file": to / f"{copy}-{row['file'].name}"} for row in true]
    return rows[:labels]


def speed(frames, scratch):
    site, folder, columns = SITES[LARGE], frames / LARGE / "labelled", []
    for labels in SPEED_LABELS:
        here = scratch / f"speed{labels}"
        table = write_table(here.with_suffix(".csv"), copied_rows(folder, here, labels))
        data, bare = f"--data={here / 'data'}", here / "bare"
        column = {"label import": measured("label", "import", table, data, *site.options(folder))}
        shutil.copytree(here / "data", bare, ignore=shutil.ignore_patterns("cache"))
        column["label export"] = measured("label", "export", "--to", here, data)
        column["retrain"] = measured("retrain", data)
        column["retrain, with an empty cache"] = measured("retrain", "--data", bare)
        columns.append(column)
    print(f"{'Labels':<30}" + "".join(f"{labels:16,}" for labels in SPEED_LABELS))
    for name in columns[0]:
        print(f"{name:<30}" + "".join("{:7.1f} s{:4.0f} MB".format(*c[name]) for c in columns))
    print(
        "Targets: retrain on 3,000 labels in 5 s and 300 MB; no time grows faster than the labels"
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
