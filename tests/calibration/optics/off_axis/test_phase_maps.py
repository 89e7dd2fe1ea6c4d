"""Another program's phase map: whether it is one, and which way up it lies."""

import numpy as np
import pytest

from calibration.errors import InvalidFrame
from calibration.frames.frame import Frame
from calibration.optics.off_axis.recovery import from_phase
from calibration.simulation.off_axis.clutter import smooth_noise
from tests.calibration.optics.off_axis.wide_cells import CELLS, X, Y, dome, radius

GRID = (150, 170)


@pytest.mark.parametrize(
    "values",
    [
        np.zeros(X.shape, np.uint8),
        np.rint(10 * CELLS["gaussian"]),
        np.degrees(np.random.default_rng(0).normal(CELLS["gaussian"], 0.05)),
    ],
    ids=["integers", "counts as floats", "degrees"],
)
def test_what_is_not_in_radians_is_refused(values):
    with pytest.raises(InvalidFrame, match="not_a_phase_map"):
        from_phase(Frame(values), GRID)


def test_a_map_that_spans_over_a_turn_keeps_its_steep_walls():
    found = from_phase(Frame(X + 5.5 * (radius() < 0.1)), X.shape).phase
    assert found[radius() < 0.08].mean() == pytest.approx(5.5, abs=0.1)


@pytest.mark.parametrize("sign", [1, -1])
def test_cells_that_cover_most_of_the_frame_come_out_upright(sign):
    cells = 2 * np.sqrt(dome(np.hypot(X % 0.4 - 0.2, Y % 0.4 - 0.2) / 0.19))
    assert from_phase(Frame(sign * cells), X.shape).sign == sign


@pytest.mark.parametrize("seed", range(6))
def test_a_lone_cell_on_an_uneven_background_comes_out_upright(seed):
    uneven = 0.15 * smooth_noise(np.random.default_rng(seed), X.shape, 50)
    assert from_phase(Frame(uneven + 2 * dome(radius() / 0.08)), GRID).sign == 1


@pytest.mark.parametrize("sign", [1, -1])
def test_one_deep_bubble_does_not_turn_a_field_of_cells_over(sign):
    cells = np.sqrt(dome(np.hypot(X % 0.3 - 0.15, Y % 0.3 - 0.15) / 0.12))
    assert from_phase(Frame(sign * (cells - 10 * dome(radius() / 0.06))), X.shape).sign == sign
