import numpy as np
import pytest

from calibration.off_axis.unwrapping import raise_sunken, unwrap, wrap
from calibration.simulation.red_cell_clutter import smooth_noise

RADIUS = np.hypot(*(np.indices((80, 80)) - 40)).astype(np.float32)


@pytest.mark.parametrize("seed", range(8))
def test_a_smooth_surface_is_recovered_to_within_whole_turns(seed):
    rng = np.random.default_rng(seed)
    surface = 7 * smooth_noise(rng, tuple(rng.integers(20, 130, 2)), 25)
    assert np.ptp(unwrap(wrap(surface)) - surface) < 1e-3


def test_a_steep_cell_that_unwrapped_as_a_pit_is_lifted():
    cell = np.float32(4) * (RADIUS < 15)
    assert raise_sunken(wrap(cell)) == pytest.approx(cell, abs=1e-5)


def test_a_gentle_hollow_stays():
    hollow = -3 * np.exp(-((RADIUS / 15) ** 2))
    assert np.array_equal(raise_sunken(hollow), hollow)
