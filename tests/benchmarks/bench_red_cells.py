"""A red-cell hologram to indices beside PyHoloscope's phase alone, and the simulated accuracy."""

import numpy as np
import pyholoscope
from scipy import fft

from calibration.frame import Frame
from calibration.optics import Optics
from calibration.simulation.red_cell_fields import Blood
from calibration.simulation.red_cell_frames import PAPER_OPTICS, Rig, simulate_red_cell_frame
from device.assays.assay import open_assay
from device.assays.red_cell_trial import run_trial
from tests.benchmarks.timing import medians_ms

SHAPE = (960, 1280)


def peer_phase(counts, optics):
    peer = pyholoscope.Holo(
        mode=pyholoscope.OFF_AXIS,
        wavelength=optics.wavelength_nm * 1e-9,
        pixel_size=optics.sample_pitch_um * 1e-6,
    )
    peer.calib_off_axis(counts)
    return pyholoscope.phase_unwrap(pyholoscope.phase(peer.process(counts)))


def compare(assay, optics, cells):
    rig = Rig(carrier=(0.22, -0.21))
    made = simulate_red_cell_frame(np.random.default_rng(0), optics, SHAPE, Blood(cells), rig)
    counts = made.frame.counts
    ours, theirs, floor = medians_ms(
        lambda: assay.summary([assay.analyse(Frame(counts), optics)]),
        lambda: peer_phase(counts, optics),
        lambda: fft.rfft2(counts.astype("f4")),
        rounds=15,
    )
    print(
        f"1280×960 at {optics.sample_pitch_um:.3f} µm, {cells} cells: {ours:.0f} ms to indices;"
        f" PyHoloscope {theirs:.0f} ms to phase; ratio {ours / theirs:.2f} (target 1 or less);"
        f" one FFT {floor:.1f} ms"
    )


def main():
    assay = open_assay("red-cells")
    compare(assay, Optics(633, 3.75, 40), 80)
    compare(assay, PAPER_OPTICS, 175)
    trial = run_trial(assay, seed=0, frames=100)
    print(f"Dice {trial['dice']} (target 0.978 or more)")
    print(f"Splitting errors per 1,000 cells {trial['splitting_errors_per_1000']} (target 5)")
    print(f"Missed {trial['missed']} and spurious {trial['spurious']} of {trial['cells']} cells")
    print(f"MCV error, % {trial['mcv_error_percent']} (target within 3)")
    print(f"RDW error, points {trial['rdw_error_points']} (target within 1.5)")


if __name__ == "__main__":
    main()
