"""A whole bead analysis, file to result, beside PyHoloscope's one refocus of the same file."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyholoscope
import tifffile
from scipy import fft

from calibration.frame import Frame
from calibration.optics import Optics
from calibration.reading import read_counts
from calibration.simulation.bead_frames import Slide, simulate_bead_frame
from device.assays.assay import open_assay
from tests.benchmarks.timing import PEAK_MEMORY, medians_ms

SHAPE = (3000, 3500)


def compare(folder, optics, objects):
    per_mm2 = objects / (SHAPE[0] * SHAPE[1] * optics.pixel_um**2 / 1e6)
    slide = Slide(0.7 * per_mm2, Slide.bead_shares, 0.3 * per_mm2, 0, 0, 0)
    made = simulate_bead_frame(np.random.default_rng(objects), optics, SHAPE, slide)
    path, reference = folder / "frame.tif", made.frame.reference
    tifffile.imwrite(path, made.frame.counts)
    tifffile.imwrite(folder / "reference.tif", reference)

    assay = open_assay("beads")
    peer = pyholoscope.Holo(
        mode=pyholoscope.INLINE,
        wavelength=optics.wavelength_nm * 1e-9,
        pixel_size=optics.pixel_um * 1e-6,
        depth=optics.distance_um * 1e-6,
        background=reference,
    )
    stated = Optics(optics.wavelength_nm, optics.pixel_um, distance_um=1.1 * optics.distance_um)
    ours, theirs, floor = medians_ms(
        lambda: assay.summary([assay.analyse(Frame(read_counts(path), reference), stated)]),
        lambda: peer.process(pyholoscope.load_image(str(path))),
        lambda: fft.rfft2(np.divide(read_counts(path), reference, dtype="f4"), workers=-1),
    )
    command = ["analyze", path, "--assay=beads", f"--reference={folder / 'reference.tif'}"]
    command += [f"--wavelength-nm={optics.wavelength_nm}", f"--pixel-um={optics.pixel_um}"]
    printed = subprocess.run(
        [sys.executable, "-c", PEAK_MEMORY, *command], capture_output=True, check=True
    ).stdout
    print(
        f"{optics.pixel_um:5} µm {optics.distance_um:5} µm {objects:5} objects:"
        f" {ours:6.1f} ms, PyHoloscope {theirs:6.1f} ms, ratio {ours / theirs:.2f},"
        f" floor {floor:5.1f} ms, peak {int(printed.split()[-1]) / 1024:.0f} MB"
    )


def main():
    print(f"Beads, simulated 3000×3500 TIFF, {os.cpu_count()} cores")
    print("Targets at 100 objects: ratio at most 1 (goal 0.5), peak at most 400 MB")
    with tempfile.TemporaryDirectory() as folder:
        for pixel_um, distance_um, objects in (
            (1.12, 600, 100),
            (1.67, 1000, 100),
            (2.24, 900, 100),
            (3.1, 1500, 100),
            (2.24, 900, 1000),
        ):
            compare(Path(folder), Optics(420, pixel_um, distance_um=distance_um), objects)


if __name__ == "__main__":
    main()
