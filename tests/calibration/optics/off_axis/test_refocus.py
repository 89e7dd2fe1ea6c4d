import numpy as np
import pytest

from calibration.frames.frame import Frame
from calibration.optics.off_axis import refocus as search
from calibration.optics.off_axis.recovery import recover_phase
from calibration.optics.off_axis.refocus import NEAR_STEPS, find_defocus, refocus
from calibration.optics.off_axis.wave import recover_wave
from calibration.optics.propagation import phasor, propagate
from calibration.simulation.off_axis.fields import Blood
from calibration.simulation.off_axis.frames import (
    PAPER_OPTICS,
    Microscope,
    image_wave,
    simulate_red_cell_frame,
)
from tests.calibration.optics.off_axis.wide_cells import X, dome, hologram, radius

LONE, DRIED = Blood(1, border=False, debris=0), Blood(10, dried=True)
DENSE = Blood(35, touching=0.9)


def move_um(blood, defocus_um, speckle=0.04):
    rig = Microscope(defocus_um=defocus_um, speckle=speckle)
    made = simulate_red_cell_frame(np.random.default_rng(0), shape=(256, 256), blood=blood, rig=rig)
    wave = recover_wave(Frame(made.frame.counts), PAPER_OPTICS)
    return find_defocus(wave.field, wave.pitch_um, wave.wavelength_um)


def test_a_short_move_that_gains_little_is_not_made():
    assert move_um(DRIED, 2) == 0


def test_a_long_move_is_made_for_a_small_gain():
    assert move_um(DENSE, 40, speckle=0.3) == pytest.approx(-40, rel=0.1)


def test_a_small_gain_counts_where_the_wave_also_gets_smoother():
    assert move_um(DRIED, 15, speckle=0.15) == pytest.approx(-15, rel=0.1)


def test_a_clear_gain_counts_although_dense_cells_get_rougher():
    assert move_um(DENSE, 40) == pytest.approx(-40, rel=0.1)


@pytest.mark.parametrize("blood", [LONE, DRIED], ids=["at the last step", "at a chance valley"])
def test_a_sample_beyond_the_range_is_not_moved_to_a_false_plane(blood):
    assert move_um(blood, 250) == 0


def test_a_cell_in_the_far_corner_of_an_empty_frame_is_focused():
    path_um = 0.2 * dome(radius(0.8, 0.7) / 0.08)
    wave = image_wave(path_um, 0.35, 0.682, Microscope(defocus_um=20))
    assert find_defocus(wave, 0.35, 0.682) == pytest.approx(-20, rel=0.1)


def test_a_stated_plane_is_taken_even_where_the_wave_is_too_rough_to_trust():
    rough = 2.4 * np.sin(40 * X)
    wave = recover_wave(Frame(hologram(rough)), PAPER_OPTICS)
    assert recover_phase(wave, 0).distance_um == 0


def test_a_sharp_frame_is_settled_by_the_nearest_planes_alone(monkeypatch):
    tried, contrast = [], search._contrast
    monkeypatch.setattr(search, "_contrast", lambda waves: tried.extend(waves) or contrast(waves))
    assert move_um(Blood(12), 0) == 0
    assert len(tried) == 2 * NEAR_STEPS + 1


@pytest.mark.parametrize("distance_um", [1, 20])
def test_a_cell_at_one_edge_does_not_spread_to_the_opposite_edge(distance_um):
    y, x = np.indices((120, 140))
    wave = phasor(2 * dome(np.hypot(y - 60, x - 8) / 10))
    unbounded = propagate(np.pad(wave, 120, constant_values=1), 0.35, 0.682, distance_um)
    error = refocus(wave, 0.35, 0.682, distance_um) - unbounded[120:-120, 120:-120]
    assert np.abs(error[:, -20:]).max() < 0.05
