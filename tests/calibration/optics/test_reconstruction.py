from dataclasses import replace

import numpy as np
import pytest

from calibration.frames.frame import Frame
from calibration.optics.constants import Optics
from calibration.optics.reconstruction import Choices, reconstruct_inline, reconstruct_off_axis
from calibration.simulation.off_axis.fields import Blood
from calibration.simulation.off_axis.frames import PAPER_OPTICS, Microscope, simulate_red_cell_frame
from tests.calibration.optics.inline import thin_samples
from tests.calibration.optics.off_axis.wide_cells import ABERRATIONS, CELLS, X, frame_of, hologram


def off_axis(frame, **choices):
    return reconstruct_off_axis(frame, PAPER_OPTICS, Choices(**choices))


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_a_wide_cell_keeps_its_summed_phase(cell):
    with_reference = off_axis(frame_of(cell, ABERRATIONS["coma"], referenced=True))
    without = off_axis(frame_of(cell, ABERRATIONS["curved"], referenced=False))
    assert with_reference.phase.sum() == pytest.approx(cell.sum(), rel=0.03)
    assert without.phase.sum() == pytest.approx(cell.sum(), rel=0.1)


def test_a_higher_order_is_fitted_where_the_rim_shows_the_need():
    cell = CELLS["several"]
    phase = off_axis(frame_of(cell, ABERRATIONS["coma"], referenced=False)).phase
    assert np.abs(phase - cell)[10:-10, 10:-10].mean() < 0.03


def test_small_cells_keep_their_summed_phase_under_uneven_aberrations():
    made = simulate_red_cell_frame(np.random.default_rng(0), blood=Blood(70, debris=0))
    true_sum = made.truth.path_um.sum() * 2 * np.pi / PAPER_OPTICS.wavelength_um
    assert off_axis(Frame(made.frame.counts)).phase.sum() == pytest.approx(true_sum, rel=0.1)


@pytest.mark.parametrize("carrier", [(0.25, -0.245), (0.245, -0.25), (0.003, 0.3), (-0.003, 0.3)])
@pytest.mark.parametrize("height", [1, -1])
def test_a_fixed_sign_follows_the_sample_and_not_a_guess(carrier, height):
    cell = height * CELLS["several"]
    frame = Frame(hologram(cell, carrier=carrier))
    assert off_axis(frame).sign == height
    assert off_axis(frame, sign=1).phase.sum() == pytest.approx(cell.sum(), rel=0.03)


def test_no_background_leaves_the_drift_that_a_plane_takes_out():
    cell = CELLS["with a nucleus"]
    frame = frame_of(cell, ABERRATIONS["curved"], referenced=True)
    error = off_axis(frame, background="none").phase - (cell - 0.4 * X - 1)
    assert np.abs(error[10:-10, 10:-10]).mean() < 0.03


def test_a_local_background_follows_ripples_that_a_plane_leaves():
    cells = np.tile(CELLS["several"][::5, ::5], (5, 5)) * (X < 0)
    frame = Frame(hologram(cells + 0.15 * np.sin(4 * X)))
    local, plane = (
        off_axis(frame, background=name).phase[:, 200:].std() for name in ("local", "plane")
    )
    assert local < 0.5 * plane


@pytest.mark.parametrize("sign", [None, 1, -1])
def test_the_distance_and_sign_found_give_the_same_picture_when_stated(sign):
    rig = Microscope(defocus_um=12)
    made = simulate_red_cell_frame(
        np.random.default_rng(1), shape=(320, 320), blood=Blood(14), rig=rig
    )
    found = off_axis(made.frame, sign=sign)
    again = off_axis(made.frame, sign=sign, distance_um=found.distance_um)
    unmoved = off_axis(made.frame, sign=sign, distance_um=0)
    assert found.distance_um == pytest.approx(-12 * found.sign, rel=0.15)
    assert np.array_equal(again.phase, found.phase)
    assert unmoved.distance_um == 0 and unmoved.amplitude.std() > 1.5 * found.amplitude.std()


def test_in_line_a_stated_plane_is_taken_without_a_search():
    sample, optics = thin_samples.spheres(128, 3, 3, 3j), Optics(532, 2.2)
    frame = thin_samples.hologram(sample, 2.2, 500)
    sharp, blurred = (reconstruct_inline(frame, optics, Choices(z)) for z in (500, 250))
    assert blurred.distance_um == 250
    inside = np.abs(sample) < 0.2
    assert sharp.amplitude[inside].mean() < 0.5 * blurred.amplitude[inside].mean()


def test_in_line_no_background_leaves_uneven_light_in():
    frame = thin_samples.hologram(thin_samples.spheres(256, 3, 3, 3j), 2.2, 500)
    frame = replace(frame, counts=frame.counts * np.linspace(0.7, 1.3, 256, dtype=np.float32))
    local, none = (
        reconstruct_inline(frame, Optics(532, 2.2), Choices(500, 1, background)).amplitude.std()
        for background in ("local", "none")
    )
    assert none > 1.5 * local
