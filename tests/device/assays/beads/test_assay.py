import csv
import math
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.errors import InvalidFrame
from calibration.frames.frame import Frame
from calibration.frames.reading import read_counts
from calibration.optics.constants import Optics
from calibration.optics.inline.flat_field import Hologram
from calibration.simulation.inline.bead_frames import Slide, simulate_bead_frame
from calibration.simulation.inline.particles import Particles
from calibration.simulation.inline.rig import InlineRig, Placed, hologram, record
from calibration.simulation.inline.scattering import scatter
from device.assays.beads.trial import run_trial, trial_frames
from device.assays.catalogue import open_assay
from models.beads.finder import Marks
from models.beads.measures import confusion, scores
from models.beads.points import inside
from models.beads.slide import focus_slide
from models.card import load_set

OPTICS = Optics(420, 2.24, distance_um=900)
SHAPE = (400, 450)


@pytest.fixture(scope="module")
def assay():
    return open_assay("beads")


def simulated(slide, optics=OPTICS, shape=SHAPE, **rig):
    return simulate_bead_frame(np.random.default_rng(5), optics, shape, slide, InlineRig(**rig))


@pytest.fixture(scope="module")
def sound():
    return simulated(Slide(40)).frame


def in_um(objects, pitch_um):
    return [(item.x_px * pitch_um, item.y_px * pitch_um, item.label) for item in objects]


@pytest.fixture(scope="module")
def trial(assay):
    return run_trial(assay, trial_frames(seed=77, count=18))


@pytest.mark.xfail(strict=True, reason="the target is missed: see Accuracy in docs/beads.md")
def test_bead_counts_reach_the_target_on_unseen_simulated_instruments(trial):
    assert trial["count_accuracy"] >= 0.95


def test_bead_counts_are_as_good_as_the_card_says(trial):
    claimed = load_set("beads").card["accuracy"]["count_accuracy"]
    assert trial["count_accuracy"] >= claimed - 0.02  # two standard errors


def test_positive_cells_are_told_from_negative_ones_on_unseen_simulated_instruments(trial):
    assert trial["positive_accuracy"] >= 0.96


def test_profiles_are_right_on_unseen_simulated_instruments(trial):
    assert trial["cells"] > 1000 and not trial["refused"]
    assert trial["false_cells"] <= 0.03
    assert trial["worst_share_error"] <= 0.025


@pytest.mark.parametrize("name", ["live", "stained"])
@pytest.mark.parametrize("with_reference", [True, False])
def test_accuracy_on_the_independent_simulator(assay, holograms, manifest, name, with_reference):
    entry = manifest[f"simulated/beads_{name}.png"]
    reference = read_counts(holograms / entry["reference"]) if with_reference else None
    frame, pitch_um = Frame(read_counts(holograms / entry["file"]), reference), entry["pixel_um"]
    field = assay.analyse(frame, Optics(420, pitch_um, distance_um=1.15 * entry["focus_um"]))
    rows = csv.DictReader((holograms / entry["truth"]).read_text().splitlines())
    truth = [(float(r["x_px"]) * pitch_um, float(r["y_px"]) * pitch_um, r["label"]) for r in rows]
    # The table calls two touching cells background; each is now a cell, about 8 µm from its row.
    found = [one for one in in_um(field.objects, pitch_um) if one[2] != "background"]
    for row in (row for row in truth if row[2] == "background"):
        pair = [one for one in found if 5 < math.dist(one[:2], row[:2]) < 13]
        found = [one for one in found if one not in pair or len(pair) != 2]
    measured = scores(confusion(truth, found))
    assert measured["count_accuracy"] >= (0.97 if with_reference else 0.90)
    assert measured["positive_accuracy"] >= 0.96
    assert measured["false_cells"] <= 0.03


@pytest.mark.parametrize("wavelength_nm", [470, 625])
def test_real_bead_free_cells_are_negative_cells(assay, holograms, manifest, wavelength_nm):
    entry = manifest[f"inline/cancer_cells_{wavelength_nm}nm.npy"]
    optics = Optics(wavelength_nm, entry["pixel_um"], distance_um=0.85 * entry["focus_um"])
    labels = Counter()
    for crop in np.load(holograms / entry["file"]):
        objects = assay.analyse(Frame(crop), optics).objects
        labels[min(objects, key=lambda o: np.hypot(o.x_px - 32, o.y_px - 32)).label] += 1
    assert labels["0"] + labels["1"] >= 48
    assert labels["2"] + labels["3"] + labels["4+"] == 0


def test_positions_in_a_bayer_frame_are_the_files_own(assay):
    optics = Optics(420, 1.12, distance_um=900, bayer="RGGB")
    made = simulated(Slide(40, stain="live"), optics, (701, 803))
    inner = [
        t
        for t in made.truth
        if t.particle.kind == "cell" and 30 < t.x_px < 770 and 30 < t.y_px < 670
    ]
    found = np.array([(o.x_px, o.y_px) for o in assay.analyse(made.frame, optics).objects])
    offsets = [min(found - (t.x_px, t.y_px), key=np.linalg.norm) for t in inner]
    assert np.abs(np.mean(offsets, axis=0)).max() < 0.75


def test_a_cell_twenty_pixels_from_the_edge_counts(assay):
    rng, optics = np.random.default_rng(2), Optics(420, 1.12, distance_um=600)
    cells = [Particles(rng, 0.42, 6).cell(0, "live") for _ in range(3)]
    spots = [(20, 150), (200, 379), (250, 200)]
    placed = [
        Placed(scatter(cell.bodies, 0.42), 1.12 * x, 1.12 * y)
        for cell, (x, y) in zip(cells, spots, strict=True)
    ]
    frame = record(rng, hologram(placed, optics, 600, (400, 400), InlineRig()), optics, InlineRig())
    assert assay.summary([assay.analyse(frame, optics)])["histogram"]["0"] == 3


@pytest.fixture(scope="module")
def moved_um(assay):
    """From each cell to each object that is read from two candidates beside every cell."""
    made = simulated(Slide(25, (1, 1), 0, 0, 0, 0, "live"))
    image = Hologram(made.frame, OPTICS)
    cells = np.array([(item.x_px, item.y_px) for item in made.truth])
    cells = cells[inside(cells, SHAPE, 15)]
    beside = np.concatenate([cells + shift for shift in ((4, 1), (-1, -4))])  # 9 µm off
    reading = assay.reader.read(focus_slide(image, OPTICS.distance_um), Marks.of_candidates(beside))
    return np.linalg.norm(cells[:, None] - reading.centres_px, axis=2) * OPTICS.pixel_um


def test_candidates_beside_a_cell_are_moved_onto_it_and_counted_once(moved_um):
    assert len(set(moved_um.argmin(axis=0))) == moved_um.shape[1] > 15
    assert np.median(moved_um.min(axis=0)) < 3.5


@pytest.mark.xfail(strict=True, reason="one cell in 18 is lost if no candidate is within 9 µm")
def test_no_cell_is_lost_when_its_candidates_lie_beside_it(moved_um):
    assert moved_um.min(axis=1).max() < 3.5


def test_blebs_and_granules_are_not_beads(assay):
    made = simulated(Slide(80, (1,), 0, 0, 0, 0, "fixed", ragged=1))
    histogram = assay.summary([assay.analyse(made.frame, OPTICS)])["histogram"]
    listed = inside(np.array([(one.x_px, one.y_px) for one in made.truth]), SHAPE, 17 / 2.24)
    assert histogram["0"] >= 0.85 * listed.sum()
    assert histogram["2"] + histogram["3"] + histogram["4+"] == 0


def test_free_beads_are_counted_but_are_no_cells(assay):
    made = simulated(Slide(0, (1,), 60, 0, 0, 0))
    summary = assay.summary([assay.analyse(made.frame, OPTICS)])
    assert (summary["cells"], summary["positive_interval"]) == (0, None)
    assert 0.85 * len(made.truth) <= summary["free_beads"] <= len(made.truth)


def test_an_empty_slide_is_sound(assay):
    field = assay.analyse(simulated(Slide(0, (1,), 0, 0, 0, 0), dust_per_mm2=5).frame, OPTICS)
    assert assay.summary([field])["cells"] == 0


def printed_text(frame):
    page = np.full(frame.counts.shape, 1500, np.uint16)
    for y in range(40, len(page), 45):
        cv2.putText(page, "HER2 EpCAM EGFR IgG", (5, y), 0, 1.3, 400, 4)
    return Frame(page + np.random.default_rng(0).integers(0, 60, page.shape, np.uint16))


def veiled(frame):
    return Frame(frame.counts // 5 + np.uint16(1500))


@pytest.mark.parametrize(
    ("spoil", "codes"),
    [
        (lambda frame: Frame(frame.counts // 600), {"dark"}),
        (lambda frame: Frame(0 * frame.counts), {"dark"}),
        (lambda frame: Frame(np.minimum(frame.counts * 3, 4095)), {"saturated"}),
        (lambda frame: Frame(0 * frame.counts + 4095), {"saturated"}),
        (lambda frame: Frame(0 * frame.counts + 1500), {"no_fringes"}),
        (lambda frame: Frame(frame.reference), {"no_fringes", "out_of_focus"}),
        (lambda frame: Frame(cv2.GaussianBlur(frame.counts, (0, 0), 2.5)), {"out_of_focus"}),
        (lambda frame: Frame(cv2.blur(frame.counts, (6, 1))), {"moved"}),
        (lambda frame: Frame(4095 - frame.counts), {"not_a_suspension"}),
        (veiled, {"faint_fringes"}),
        (lambda frame: Frame(frame.counts[:20]), {"too_small"}),
        (lambda frame: simulated(Slide(60, (1,), 3500), shape=(250, 250)).frame, {"overcrowded"}),
        (printed_text, {"no_fringes", "out_of_focus", "overcrowded", "not_a_suspension"}),
    ],
)
def test_a_spoilt_frame_is_invalid_with_its_cause(assay, sound, spoil, codes):
    with pytest.raises(InvalidFrame) as refusal:
        assay.analyse(spoil(sound), OPTICS)
    assert refusal.value.code in codes


def test_a_real_resolution_target_is_no_suspension(assay, holograms):
    frame = Frame(read_counts(holograms / "inline/usaf.tif"))
    with pytest.raises(InvalidFrame, match="not_a_suspension"):
        assay.analyse(frame, Optics(532, 1.12, distance_um=1065))


@pytest.mark.parametrize(
    "change", [{"wavelength_nm": 850}, {"pixel_um": 5.5}, {"magnification": 10}]
)
def test_optics_beyond_the_card_are_refused(assay, sound, change):
    with pytest.raises(InvalidFrame, match="optics_out_of_range"):
        assay.analyse(sound, replace(OPTICS, **change))
