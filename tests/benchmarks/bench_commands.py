"""Whole commands, start-up included, on small and large inputs, and how a batch grows."""

import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import tifffile

from tests.benchmarks.memory import PEAK_MEMORY

HOLOCYTE = Path(sys.executable).with_name("holocyte")
ROUNDS = 3
ENOUGH_S = 2  # a slow command is not run again
LARGE = (3000, 3500)
ASSAYS = {
    "beads": ("inline", "--wavelength-nm=420", "--pixel-um=2.24"),
    "red-cells": ("off-axis", "--wavelength-nm=682", "--pixel-um=6.45", "--magnification=40"),
}
FORMS = {
    "large.tif": tifffile.imwrite,
    "large-lzw.tif": lambda path, counts: tifffile.imwrite(path, counts, compression="lzw"),
    "large-float.tif": lambda path, counts: tifffile.imwrite(path, counts / np.float32(4095)),
    "large.png": lambda path, counts: cv2.imwrite(str(path), counts),
    "large-rgb.jpg": lambda path, counts: cv2.imwrite(
        str(path), np.dstack([(counts >> 4).astype(np.uint8)] * 3)
    ),
}


def run(*command):
    """An iterator among the words gives each run a word of its own."""
    words = [next(word) if isinstance(word, Iterator) else word for word in command]
    return subprocess.run(words, capture_output=True, check=True).stdout


def show(name, *words, target=""):
    """The fastest of a few runs, after one that warms up and measures the memory."""
    last = run(sys.executable, "-c", PEAK_MEMORY, *words).split()[-1]
    peak = f"{int(last) / 1024:.0f} MB" if last.isdigit() else ""  # --help exits before it
    seconds = []
    while len(seconds) < ROUNDS and sum(seconds) < ENOUGH_S:
        start = time.perf_counter()
        run(HOLOCYTE, *words)
        seconds.append(time.perf_counter() - start)
    print(f"{name:<44}{1000 * min(seconds):7.0f} ms{peak:>9}  {target}".rstrip(), flush=True)


def new_folders(stem):
    return (f"{stem}-{number}" for number in itertools.count())


def time_frame(frame, assay, target=""):
    geometry, *optics = ASSAYS[assay]
    analyze = ("analyze", frame, f"--assay={assay}", *optics)
    height, width = tifffile.imread(frame).shape
    show(f"analyze {assay}, {width}×{height}", *analyze, target=target)
    show("  with --out", *analyze, "--out", frame.with_name("out"))
    out = ("--out", frame.with_name("object.tif"))
    show("  reconstruct", "reconstruct", frame, f"--geometry={geometry}", *optics, *out)


def time_small(folder, assay):
    """Returns the frame."""
    show(f"simulate {assay}", "simulate", f"--assay={assay}", "--out", new_folders(folder / assay))
    frame = folder / f"{assay}-0" / "frames" / "0000.tif"
    time_frame(frame, assay, target="target 1000")
    for count in (20, 200):
        show(f"  {count} files", "analyze", *[frame] * count, "--assay", assay, *ASSAYS[assay][1:])
    return frame


def time_large_beads(folder, small):
    counts = np.tile(tifffile.imread(small), (4, 4))[: LARGE[0], : LARGE[1]]
    for name, write in FORMS.items():
        write(folder / name, counts)
    plain, *others = FORMS
    time_frame(folder / plain, "beads")
    for name in others:
        show(f"  analyze {name}", "analyze", folder / name, "--assay=beads", *ASSAYS["beads"][1:])


def time_large_red_cells(folder):
    size = ("--size", str(LARGE[1]), str(LARGE[0]))
    out = ("--out", new_folders(folder / "large"))
    show("simulate red-cells, large", "simulate", "--assay=red-cells", *size, *out)
    time_frame(folder / "large-0" / "frames" / "0000.tif", "red-cells")


def time_records(folder):
    data = ("--data", folder / "data")
    run(HOLOCYTE, "demo", "--headless", "--tests=3", *data)
    show("demo --headless, once prepared", "demo", "--headless", *data)
    for command in ("results", "audit", "verify", "selftest"):
        show(command, command, *data)
    show("reanalyze one test", "reanalyze", "3", *data)
    show("export", "export", "--to", folder / "export", *data)
    show("backup", "backup", "--to", new_folders(folder / "stick"), *data)
    show("restore", "restore", folder / "stick-0", "--data", new_folders(folder / "restored"))


def main():
    show("--help", "--help", target="target 200")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        time_large_beads(folder, time_small(folder, "beads"))
        time_small(folder, "red-cells")
        time_large_red_cells(folder)
        time_records(folder)


if __name__ == "__main__":
    main()
