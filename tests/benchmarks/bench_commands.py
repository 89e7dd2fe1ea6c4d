"""Whole commands, start-up included, and how a batch grows."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from device.upkeep.speed import medians_ms
from tests.benchmarks.memory import PEAK_MEMORY

HOLOCYTE = Path(sys.executable).with_name("holocyte")
OPTICS = {
    "beads": ("--wavelength-nm=420", "--pixel-um=2.24"),
    "red-cells": ("--wavelength-nm=682", "--pixel-um=6.45", "--magnification=40"),
}


def run(*command):
    return subprocess.run(command, capture_output=True, check=True).stdout


def show(name, *words, target=""):
    (taken,) = medians_ms(lambda: run(HOLOCYTE, *words), rounds=3)
    print(f"{name:<44}{taken:7.0f} ms  {target}")


def time_assay(folder, assay, geometry):
    run(HOLOCYTE, "simulate", f"--assay={assay}", f"--out={folder}")
    frame, options = folder / "frames" / "0000.tif", (f"--assay={assay}", *OPTICS[assay])
    show(f"analyze one {assay} file", "analyze", frame, *options, target="target 1000")
    show("  with --out", "analyze", frame, *options, "--out", folder / "out")
    out = ("--out", folder / "object.tif")
    show("  reconstruct", "reconstruct", frame, f"--geometry={geometry}", *OPTICS[assay], *out)
    for count in (20, 200):
        batch = folder / str(count)
        batch.mkdir()
        for index in range(count):
            shutil.copy(frame, batch / f"{index}.tif")
        start = time.perf_counter()
        printed = run(sys.executable, "-c", PEAK_MEMORY, "analyze", batch, *options)
        taken, peak = 1000 * (time.perf_counter() - start), int(printed.split()[-1]) / 1024
        print(f"{f'  {count} files':<44}{taken:7.0f} ms  peak {peak:.0f} MB")


def main():
    show("--help", "--help", target="target 200")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        time_assay(folder / "beads", "beads", "inline")
        time_assay(folder / "red", "red-cells", "off-axis")
        data = ("--data", folder / "data")
        show("demo --headless, once prepared", "demo", "--headless", *data)
        show("results", "results", *data)
        show("verify", "verify", *data)
        show("export", "export", "--to", folder / "export", *data)
        show("selftest", "selftest", *data)


if __name__ == "__main__":
    main()
