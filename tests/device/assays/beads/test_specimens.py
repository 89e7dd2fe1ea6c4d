"""Crowded, bloody and clumped slides. `bench_specimens` measures the same on many more cells."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile

from calibration.errors import InvalidFrame
from calibration.frames.frame import Frame
from calibration.frames.reading import read_counts
from calibration.optics.constants import Optics
from calibration.simulation.inline.bead_frames import Layout, simulate_bead_frame
from device.assays.beads import pictures
from device.assays.catalogue import open_assay
from tests.device.assays.beads.specimens import (
    COARSE,
    EMPTY,
    FINE,
    Score,
    Specimen,
    independent_truth,
    truth_of,
)

MISSED = pytest.mark.xfail(strict=True, reason="a missed target: see Accuracy in docs/beads.md")
STOCK = 70  # distinct cells of each part


@pytest.fixture(scope="module")
def assay():
    return open_assay("beads")


def scored(assay, made, optics):
    found = [vars(one) for one in assay.analyse(made.frame, optics).objects]
    return Score().add(truth_of(made), found, made.frame.counts.shape, optics.pixel_um)


def slide(specimen, optics, cells=150):
    side_um = 1000 * (cells / specimen.cells_per_mm2) ** 0.5
    return specimen.frame(np.random.default_rng(3), optics, side_um, STOCK)


@pytest.fixture(scope="module", params=[64, 214], ids=["450", "1500"])
def crowded(request, assay):
    """The score, and the share of its cells that should be counted right."""
    target = {64: 0.95, 214: 0.9}[request.param]
    return scored(assay, slide(Specimen(request.param), FINE), FINE), target


def test_a_crowded_slide_has_few_false_cells_and_its_free_beads_are_counted(crowded):
    score, _ = crowded
    assert score.found >= 0.93
    assert score.false_cells <= 0.02
    assert abs(score.free_beads_error) <= 0.05


def test_bead_counts_reach_their_target_on_a_crowded_slide(crowded):
    score, target = crowded
    assert score.right >= target


@pytest.fixture(scope="module")
def bloody(assay):
    return scored(assay, slide(Specimen(40, 0.3, red_per_cell=20), FINE, 100), FINE)


def test_twenty_red_cells_to_a_cell_are_recognised(bloody):
    assert bloody.red_cells[1] == pytest.approx(bloody.red_cells[0], rel=0.15)
    assert bloody.table[-1].sum() <= 0.01 * bloody.red_cells[0]


def test_twenty_red_cells_to_a_cell_leave_the_share_right(bloody):
    assert abs(bloody.share_error) <= 0.03


def test_blood_in_light_that_it_does_not_absorb_is_refused(assay):
    optics = replace(COARSE, wavelength_nm=600)
    with pytest.raises(InvalidFrame, match="too_bloody"):
        assay.analyse(slide(Specimen(40, 0.3, red_per_cell=20), optics, 30).frame, optics)


def test_positive_cells_in_touching_pairs_are_counted_singly(assay):
    score = scored(assay, slide(Specimen(64, 0.4, clumped=1), FINE), FINE)
    assert abs(score.share_error) <= 0.04


def test_small_bead_free_cells_are_found(assay):
    score = scored(assay, slide(Specimen(64, 0, negatives="white"), COARSE, 80), COARSE)
    assert score.found >= 0.9


def test_rings_and_chains_of_free_beads_are_no_cells_and_specks_are_not_listed(assay):
    beads = replace(EMPTY, free_beads_per_mm2=500, specks_per_mm2=100, layout=Layout(gathered=1))
    made = simulate_bead_frame(np.random.default_rng(0), FINE, (450, 450), beads)
    field = assay.analyse(made.frame, FINE)
    assert sum(one.kind != "free_bead" for one in field.objects) <= 0.01 * len(field.objects)
    assert abs(scored(assay, made, FINE).free_beads_error) <= 0.05


def independent(assay, holograms, manifest, name):
    entry = manifest[f"simulated/specimen_{name}.png"]
    frame = Frame(*(read_counts(holograms / entry[key]) for key in ("file", "reference")))
    pitch_um = entry["pixel_um"]
    field = assay.analyse(frame, Optics(420, pitch_um, distance_um=1.1 * entry["focus_um"]))
    found = [vars(one) for one in field.objects]
    truth = independent_truth(holograms / entry["truth"], pitch_um, found)
    return Score().add(truth, found, frame.counts.shape, pitch_um)


def test_the_independent_simulators_bloody_specimen(assay, holograms, manifest):
    score = independent(assay, holograms, manifest, "bloody")
    assert score.right >= 0.95
    assert score.false_cells <= 0.02
    assert abs(score.share_error) <= 0.03


def test_the_independent_simulators_crowded_specimen(assay, holograms, manifest):
    score = independent(assay, holograms, manifest, "crowded")
    assert score.found >= 0.98
    assert abs(score.share_error) <= 0.03
    assert abs(score.free_beads_error) <= 0.05


@MISSED
def test_counts_reach_their_targets_on_that_crowded_specimen(assay, holograms, manifest):
    score = independent(assay, holograms, manifest, "crowded")
    assert score.right >= 0.95 and score.false_cells <= 0.02


def test_the_size_gate_of_the_command_follows_the_true_diameters(holocyte, tmp_path):
    made = slide(Specimen(64, 0.5, negatives="white"), FINE, 60)
    tifffile.imwrite(tmp_path / "a.tif", made.frame.counts)
    words = ("analyze", tmp_path / "a.tif", "--assay=beads", "--wavelength-nm=420")
    _, (record,) = holocyte(*words, "--pixel-um=2.24", "--min-cell-um=10.5")
    true = [one for one in made.truth if one.particle.kind == "cell"]
    cells = [one for one in record["objects"] if one["kind"] in ("cell", "small_cell")]
    ratios = []
    for cell in cells:
        same = min(true, key=lambda t: np.hypot(t.x_px - cell["x_px"], t.y_px - cell["y_px"]))
        ratios.append(cell["diameter_um"] / same.particle.diameter_um)
        assert (cell["label"] == "background") == (cell["diameter_um"] < 10.5)
    assert np.median(np.abs(np.log(ratios))) < 0.06
    assert record["summary"]["small_cells"] + record["summary"]["cells"] == len(cells)
    assert record["summary"]["small_cells"] >= 20
    assert holocyte(*words, "--pixel-um=2.24", "--min-cell-um=-1")[0] == 2


def test_the_overlays_scale_bar_is_as_long_as_it_says(assay):
    made = slide(Specimen(64), FINE, 60)
    picture = pictures.overlay(assay.analyse(made.frame, FINE), made.frame, FINE)
    row = picture[-pictures.LINE_PX // 2, pictures.GAP_PX // 2 :].any(axis=1)
    assert row.argmax() * FINE.pixel_um == pytest.approx(100, abs=FINE.pixel_um)
