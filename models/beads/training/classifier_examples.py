"""Training examples for the classifier, cut by the same code that prepares a real frame."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from calibration.optics.inline.object_plane import FIELD_STEP
from calibration.simulation.inline.particle import Particle
from models.beads import classification
from models.beads.classification import CELLS, CLASS_OF, NOTHING
from models.beads.finder import Finder
from models.beads.labels import red_cells_absorb
from models.beads.points import Points, inside
from models.beads.slide import FocusedSlide
from models.beads.training.finder_examples import quantised
from models.beads.training.scenes import BEAD_SIZES_UM, Scene
from models.training.shards import Examples, joined

ON_TARGET_UM = (4.0, 7.0)  # a spot this near to a small or a large object's centre is on it
IN_REACH_UM = 16.0  # from this near, the way to an object's centre and the gauges are taught
NEAREST_EDGE_UM = 12.0
COUNTABLE = {"defocus_um2": 28.0, "blur_um": 3.0, "gain": 0.55}  # beyond, only gauges are taught
# Besides the finder's candidates, a scene gives this many true objects of each kind, at most.
EXTRA = {"several_cells": 2, "debris": 2, "free_bead": 6, "cell": 30, "red_cell": 15, "speck": 1}
MOST_RED_CANDIDATES = 50  # in a scene, so that blood does not swamp the cells
GAUGING_SHARE = 0.15  # of the spots
STRAYS = 8  # spots a scene that lie some way off an object
CROPS = 4  # spots a scene that are seen through a frame so small that it cuts their fringes off


def classifier_examples(rng: Generator, scenes: Iterable[Scene], finder: bytes) -> Examples:
    """Patches where the finder really points, so that its mistakes are learnt too."""
    marker = Finder(finder)
    return joined([part for scene in scenes for part in _scene_examples(rng, scene, marker)])


def _scene_examples(rng: Generator, scene: Scene, finder: Finder) -> Iterator[Examples]:
    pitch_um, slide, truth = scene.optics.pixel_um, scene.focused(rng), _Truth(scene)
    hologram = slide.hologram
    found = rng.permutation(finder.find(slide).candidates)
    red = np.isin(truth.at(found, found)["classes"], classification.RED_CELLS)
    found = found[~red | (np.cumsum(red) <= MOST_RED_CANDIDATES)]
    extra = [
        rng.permutation(truth.centres_px[truth.kinds == kind])[:most]
        for kind, most in EXTRA.items()
    ]
    cells = truth.centres_px[truth.kinds == "cell"]
    strays = rng.permutation(np.r_[cells, *extra[:3]])[:STRAYS]
    spots = np.concatenate([found, *extra, strays + rng.normal(0, 7 / pitch_um, strays.shape)])
    spots += rng.normal(0, 0.7 / pitch_um, spots.shape)
    spots = rng.permutation(spots[inside(spots, hologram.shape, NEAREST_EDGE_UM / pitch_um)])

    # The focus is gauged before the twin image is removed, and from some way off.
    cropped, spots = np.split(spots, [CROPS])
    *gauging, spots = np.split(
        spots, (GAUGING_SHARE * len(spots) * np.arange(1, 4) / 3).astype(int)
    )
    yield _patches(scene, slide, truth, spots)
    errors_um = rng.normal(0, [10, 30, 50 / scene.optics.wavelength_um])
    for group, error_um in zip(gauging, errors_um, strict=True):
        unfocused = FocusedSlide(hologram, max(scene.distance_um + error_um, 50))
        yield _patches(scene, unfocused, truth, group)
    for spot in cropped:
        size = round(rng.uniform(110, 260) / pitch_um)
        corner = np.clip(spot - size * rng.uniform(0.25, 0.75, 2), 0, hologram.shape[0] - size)
        left, top = corner.astype(int).tolist()
        crop = replace(scene, truth=()).cropped(left, top, size, size)
        yield _patches(scene, crop.focused(rng), truth, spot[None], (left, top))


def _patches(
    scene: Scene,
    slide: FocusedSlide,
    truth: "_Truth",
    spots: Points,
    corner: tuple[int, int] = (0, 0),
) -> Examples:
    """`slide` shows the scene from `corner` on."""
    defocus_um2 = (slide.distance_um - scene.distance_um) * scene.optics.wavelength_um
    countable = (
        abs(defocus_um2) < COUNTABLE["defocus_um2"]
        and scene.blur_um < COUNTABLE["blur_um"]
        and scene.gain > COUNTABLE["gain"]
    )
    gauges = (
        defocus_um2 / classification.DEFOCUS_UNIT_UM2,
        scene.blur_um / classification.BLUR_UNIT_UM,
        scene.gain / classification.GAIN_UNIT,
    )
    size = list(BEAD_SIZES_UM).index(scene.bead_size) if countable else -1
    small, middles_px = slide.small_patches(spots - corner)
    return truth.at(spots, np.rint(spots)) | {
        "inputs": quantised(slide.patches(spots - corner), FIELD_STEP),
        "small_inputs": quantised(small, FIELD_STEP),
        "small_offsets_xy": truth.at(spots, middles_px + corner)["offsets_xy"],
        "bead_size": np.full(len(spots), size, np.int32),
        "gauges": np.tile(np.array(gauges, np.float32), (len(spots), 1)),
    }


class _Truth:
    """A scene's objects as arrays. A heap or a piece of debris has an anchor on each part."""

    def __init__(self, scene: Scene) -> None:
        self._pitch_um = scene.optics.pixel_um
        absorbing = red_cells_absorb(scene.optics.wavelength_nm)
        self.centres_px = np.array([(item.x_px, item.y_px) for item in scene.truth])
        self.kinds = np.array([item.particle.kind for item in scene.truth])
        rows = []
        for centre_px, item in zip(self.centres_px, scene.truth, strict=True):
            particle = item.particle
            facts = _class_of(particle, absorbing), particle.diameter_um, *centre_px
            for dx, dy, reach_um in _anchors_um(particle):
                rows.append((*(centre_px * self._pitch_um + (dx, dy)), reach_um, *facts))
        self._anchors = np.array(rows)

    def at(self, spots_px: Points, middles_px: Points) -> Examples:
        """What the classifier should say of each spot, in a patch with the given middle."""
        x_um, y_um, reach_um = self._anchors[:, :3].T
        spots_um = spots_px * self._pitch_um
        apart_um = np.hypot(spots_um[:, :1] - x_um, spots_um[:, 1:] - y_um)
        nearest = (apart_um - reach_um).argmin(axis=1)
        apart_um = apart_um[np.arange(len(nearest)), nearest]
        classes, diameters_um = self._anchors[nearest, 3:5].T
        offsets_um = (self._anchors[nearest, 5:] - middles_px) * self._pitch_um
        offsets_um[(np.hypot(*offsets_um.T) > IN_REACH_UM) | (classes == NOTHING)] = 0
        return {
            "classes": np.where(apart_um < reach_um[nearest], classes, NOTHING).astype(np.int32),
            "gauged": ((apart_um < IN_REACH_UM) & (classes != NOTHING)).astype(np.float32),
            "offsets_xy": (offsets_um / classification.OFFSET_UNIT_UM).astype(np.float32),
            "size": classification.size_gauge(diameters_um).astype(np.float32),
        }


def _anchors_um(particle: Particle) -> list[tuple[float, float, float]]:
    """The discs, as (x, y, radius), within which a spot is on the particle."""
    if particle.kind not in ("several_cells", "debris"):
        return [(0, 0, np.clip(particle.diameter_um / 2, *ON_TARGET_UM))]
    discs = []
    for body in particle.cores:
        (x, y, _), (length, width, _) = body.centre_um, body.radii_um
        for along in np.linspace(width - length, length - width, 1 + int(abs(length - width) / 2)):
            dx, dy = along * np.cos(body.angle_rad), along * np.sin(body.angle_rad)
            discs.append((x + dx, y + dy, max(width, ON_TARGET_UM[0])))
    return discs


def _class_of(particle: Particle, red_cells_absorb: bool) -> int:
    if particle.kind == "cell":
        return min(particle.beads, CELLS - 1)
    if particle.kind == "red_cell":
        return classification.RED_CELLS[not red_cells_absorb]
    return CLASS_OF.get(particle.kind, NOTHING)
