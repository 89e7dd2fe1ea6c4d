import numpy as np
import pytest

from calibration.optics.constants import Optics
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.focus_misfit import DEEP, ONE_CELL, PLANES, _descend, misfit_valley
from tests.calibration.optics.inline.thin_samples import hologram, spheres


@pytest.mark.parametrize("guess_um", [300, 850, 1000, 1200, 5000])
def test_a_guess_however_bad_finds_the_valley_that_all_planes_show(guess_um):
    lone = Hologram(hologram(spheres(128, 1, 3, 1 + 2j), 2.2, 1000), Optics(532, 2.2))
    guessed = misfit_valley(lone, 1100, ONE_CELL, guess_um=guess_um)
    assert guessed.depth >= DEEP
    assert guessed.distance_um == pytest.approx(
        misfit_valley(lone, 1100, ONE_CELL).distance_um, 0.005
    )


@pytest.mark.parametrize(("slope", "planes"), [(0.5, 4), (0.2, 5), (0.01, PLANES)])
def test_planes_are_tried_only_until_the_valley_is_deep(slope, planes):
    tried = []

    def log_misfits(asked):
        tried.extend(asked)
        return slope * np.abs(np.subtract(asked, 4))

    assert np.nanargmin(_descend(log_misfits, 4)) == 4
    assert len(tried) == len(set(tried)) == planes
