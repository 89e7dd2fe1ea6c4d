"""The refocused plane and its twin image, against Gaussian spots, whose light has a closed form."""

import numpy as np
import pytest

from calibration.frames.frame import Frame
from calibration.optics.constants import Optics
from calibration.optics.inline import object_plane
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.object_plane import FIELD_STEP, PLANE_UM, refocus_plane
from calibration.optics.inline.refocus import PATCH_PX, PATCH_UM
from calibration.optics.inline.twin_image import rounds_needed
from models.beads.slide import FocusedSlide, focus_slide

WAVELENGTH_UM, DISTANCE_UM, WAIST_UM, STRENGTH = 0.42, 900, 4.5, -0.9 + 0.3j
SIDES_UM = (700, 900)


def light(spots_um, x_um, y_um, distance_um=0):
    spread = 1 + 1j * distance_um * WAVELENGTH_UM / (np.pi * WAIST_UM**2)
    down, across = (
        np.exp(-((axis[:, None] - spots_um[:, index]) ** 2) / (WAIST_UM**2 * spread))
        for index, axis in ((1, y_um), (0, x_um))
    )
    return STRENGTH / spread * down @ across.T


def slide_of(count, pitch_um=2.24):
    spots_um = np.random.default_rng(0).uniform(0, SIDES_UM[::-1], (count, 2))
    y_um, x_um = (np.arange(0, side, pitch_um) for side in SIDES_UM)
    counts = 1000 * np.abs(1 + light(spots_um, x_um, y_um, DISTANCE_UM)) ** 2
    return spots_um, Hologram(Frame(counts.astype(np.float32)), Optics(420, pitch_um))


def plane_error(spots_um, hologram, rounds):
    """The variance of the plane's error, clear of the frame's edge."""
    plane = refocus_plane(hologram, DISTANCE_UM, rounds, workers=2)
    x_um, y_um = (
        (origin + step * np.arange(size)) * hologram.pitch_um
        for origin, step, size in zip(
            plane.origin_px, plane.step_px, plane.field.shape[1::-1], strict=True
        )
    )
    error = plane.field * FIELD_STEP @ [1, 1j] - light(spots_um, x_um, y_um)
    return error[40:-40, 40:-40].var()


@pytest.mark.parametrize("pitch_um", [1.12, 2.24, 3.1])
def test_each_round_takes_more_of_the_twin_image_away_across_seams(monkeypatch, pitch_um):
    monkeypatch.setattr(object_plane, "REGION_PX", 150)
    spots_um, hologram = slide_of(600, pitch_um)
    raw, once, thrice = (plane_error(spots_um, hologram, rounds) for rounds in (0, 1, 3))
    assert once < raw / 3
    assert thrice < once / 1.5


def test_a_lone_objects_rings_are_not_taken_for_objects():
    spots_um, hologram = slide_of(12)
    assert plane_error(spots_um, hologram, 1) < plane_error(spots_um, hologram, 0) / 3


def test_rounds_grow_with_crowding_and_a_sparse_slide_needs_no_plane():
    holograms = [slide_of(count)[1] for count in (20, 300, 1000)]
    assert [rounds_needed(hologram) for hologram in holograms] == [0, 2, 3]
    assert focus_slide(holograms[0], DISTANCE_UM).plane is None


def test_a_crowded_corner_of_a_sparse_frame_decides():
    counts = np.full((1400, 1400), 1000, np.float32)
    crowded = slide_of(1000)[1].frame.counts
    counts[: len(crowded), : crowded.shape[1]] = crowded
    assert rounds_needed(Hologram(Frame(counts), Optics(420, 2.24))) > 0


def test_both_kinds_of_patch_lose_the_twin_image_and_lie_where_they_say():
    spots_um, hologram = slide_of(600)
    centres_px = np.random.default_rng(1).uniform(60, 250, (20, 2))

    def error(patches, middles_px, pitch_um):
        axis = (np.arange(patches.shape[1]) - (patches.shape[1] - 1) / 2) * pitch_um
        truth = [light(spots_um, x + axis, y + axis) for x, y in middles_px * hologram.pitch_um]
        return np.var(patches @ [1, 1j] - truth)

    raw, clean = FocusedSlide(hologram, DISTANCE_UM), focus_slide(hologram, DISTANCE_UM)
    large, small = (
        [error(*cut(slide)) for slide in (raw, clean)]
        for cut in (
            lambda slide: (slide.patches(centres_px), np.rint(centres_px), PATCH_UM),
            lambda slide: (*slide.small_patches(centres_px), PLANE_UM),
        )
    )
    assert large[1] < large[0] / 3 and small[1] < small[0] / 3
    assert clean.patches(np.empty((0, 2))).shape == (0, PATCH_PX, PATCH_PX, 2)


def test_a_sparse_slides_small_patches_are_the_same_from_its_tiles_as_from_beyond_them():
    spots_um, hologram = slide_of(12)
    spots_px = spots_um / hologram.pitch_um
    axis = (np.arange(16) - 7.5) * PLANE_UM
    for busy_px in (spots_px + np.array([4, -3]), spots_px[:3], spots_px[:0]):
        patches, middles_px = focus_slide(hologram, DISTANCE_UM, busy_px).small_patches(spots_px)
        assert np.abs(middles_px - spots_px).max() * hologram.pitch_um <= PLANE_UM / 2
        truth = [light(spots_um, x + axis, y + axis) for x, y in middles_px * hologram.pitch_um]
        assert np.median(np.abs(patches @ [1, 1j] - truth).max(axis=(1, 2))) < 0.1


@pytest.mark.parametrize("shape", [(32, 32), (33, 2000), (611, 487)])
@pytest.mark.parametrize(("pitch_um", "distance_um"), [(1.08, 2700), (3.55, 360)])
def test_the_plane_covers_any_frame_at_nearly_its_own_pitch(shape, pitch_um, distance_um):
    hologram = Hologram(Frame(np.ones(shape, np.float32)), Optics(660, pitch_um))
    plane = refocus_plane(hologram, distance_um, 1)
    assert plane.step_px * pitch_um == pytest.approx(PLANE_UM, rel=0.07)
    far_px = plane.origin_px + plane.step_px * plane.field.shape[1::-1]
    assert (far_px > np.add(shape[::-1], 24 / pitch_um)).all() and not plane.field.any()
