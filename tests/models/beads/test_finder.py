import numpy as np
import pytest
from scipy.spatial import KDTree

from calibration.optics.constants import Optics
from calibration.optics.inline.flat_field import Hologram
from calibration.simulation.inline.bead_frames import Slide, simulate_bead_frame
from models.beads import finder
from models.beads.points import inside
from models.beads.slide import focus_slide
from models.card import load_set

OPTICS = Optics(420, 2.24, distance_um=900)


@pytest.mark.parametrize(("beads_per_mm2", "in_tiles"), [(600, False), (30, True)])
def test_each_bead_is_marked_once_across_the_seams_of_strips_and_tiles(
    monkeypatch, beads_per_mm2, in_tiles
):
    slide = Slide(0, (1,), beads_per_mm2, 0, 0, 0)
    made = simulate_bead_frame(np.random.default_rng(0), OPTICS, (330, 410), slide)
    beads = np.array([(one.x_px, one.y_px) for one in made.truth])
    monkeypatch.setattr(finder, "STRIP_PX", 60)
    marker = finder.Finder(load_set("beads").files["finder.tflite"])
    hologram = Hologram(made.frame, OPTICS)
    focused = focus_slide(hologram, 900, beads + 3)
    assert bool(focused.tiles) == in_tiles
    marks = marker.find(focused)
    clear = beads[inside(beads, (330, 410), 10)]
    reach_px = 2.5 / OPTICS.pixel_um
    as_bead, as_candidate = (
        KDTree(points).query_ball_point(clear, reach_px, return_length=True)
        for points in (marks.beads, marks.candidates)
    )
    assert np.mean(np.maximum(as_bead, as_candidate) == 1) >= 0.99
    assert np.mean(as_bead) >= 0.9
