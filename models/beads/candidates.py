"""What each of the finder's candidates is.

A small network, the screener, settles the plain ones. The classifier takes the others, and all of
them where a site's head gives the labels.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import FloatImage, Mask
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.refocus import refocus_patches
from models.beads.backbone import RefocusBackbone, open_backbone
from models.beads.classification import (
    AVERAGED_VIEWS,
    BATCH,
    NOTHING,
    Predictions,
    average_doubtful,
    by_label,
    classify,
    given_light,
    views,
)
from models.beads.files import CLASSIFIER, SCREENER
from models.beads.head import HEAD, decode_head
from models.beads.points import Points, close_pairs, inside
from models.beads.priors import for_this_frame
from models.beads.slide import FocusedSlide
from models.card import ModelSet
from models.runner import THREADS, Network, Workers

EDGE_UM = 17.0  # nearer to the edge, an object's beads may lie outside the frame
SETTLED = 0.95  # the screener's probability from which the classifier would hardly ever differ
OFF_CENTRE_UM = 3.5  # further from its object, a patch is cut again
SAME_AIM_UM = 5.0
SCREENER_BATCH = 32
MOST_SCREENED, MOST_CLASSIFIED = 320, 64  # in one job, so that the threads finish together
FOCUS_SAMPLE = 16  # objects
FOCUS_ROUNDS = 4
IN_FOCUS_UM2 = 8.0  # wavelength times distance


@dataclass(frozen=True)
class Gauges:
    """The medians of the classifier's gauges over a frame's objects; see `Predictions`."""

    distance_um: float
    blur_um: float
    gain: float


@dataclass(frozen=True)
class Classified:
    """A row for each candidate. `patches` are those of `SMALL_PATCH`.

    `probabilities` are final: a head's if the set has one, and averaged over views where in doubt.
    `factory_probabilities` are those of the set's own networks, from one view.
    """

    centres_px: Points
    patches: FloatImage
    diameters_um: FloatImage
    factory_probabilities: FloatImage
    probabilities: FloatImage


class CandidateClassifier:
    def __init__(self, model_set: ModelSet) -> None:
        self._screeners = Workers(model_set.files[SCREENER])
        self._classifiers = Workers(model_set.files[CLASSIFIER])
        self.network = self._classifiers.networks[0]
        self.backbone = open_backbone(model_set, self.network)
        self.head = decode_head(model_set.files[HEAD]) if HEAD in model_set.files else None

    def gauge(self, hologram: Hologram, spots_px: Points, distance_um: float) -> Gauges:
        """Moves to the distance at which the classifier finds a sample of the objects in focus."""
        sample = spots_px[:: len(spots_px) // FOCUS_SAMPLE + 1]
        for _ in range(FOCUS_ROUNDS):
            seen = classify(self.network, refocus_patches(hologram, sample, distance_um))
            real = seen.probabilities[:, NOTHING] < 0.5
            rows = real if real.any() else ~real  # far out of focus, none looks real
            error_um2 = _median(seen.defocus_um2[rows], 0)
            distance_um -= error_um2 / hologram.optics.wavelength_um
            if abs(error_um2) < IN_FOCUS_UM2:
                break
        return Gauges(distance_um, _median(seen.blur_um[real], 0), _median(seen.gain[real], 1))

    def classify(self, slide: FocusedSlide, centres_px: Points) -> Classified:
        """Candidates in order of height take least time."""
        hologram = slide.hologram
        jobs = _jobs(centres_px, SCREENER_BATCH, MOST_SCREENED)
        parts = self._screeners.map(partial(_screened, slide), jobs)
        patches = np.concatenate([patches for patches, _ in parts])
        first = Predictions.joined([predictions for _, predictions in parts])
        own = given_light(first.probabilities, hologram.optics.wavelength_nm)
        labels = by_label(for_this_frame(own, first.diameter_um, patches))
        stray = _is_off_centre(first) & ~_aims_at_another(centres_px, first, hologram.pitch_um)
        unsettled = (labels.max(axis=1) < SETTLED) | stray | bool(self.head)

        jobs = _jobs(centres_px[unsettled], BATCH, MOST_CLASSIFIED)
        again = self._classifiers.map(partial(self._classified, slide), jobs)
        aims, diameters_um = centres_px.copy(), first.diameter_um
        aims[unsettled], diameters_um[unsettled], own[unsettled], final = map(
            np.concatenate, zip(*again, strict=True)
        )
        moved = (aims != centres_px).any(axis=1)
        patches[moved] = slide.small_patches(aims[moved])[0]
        if not self.head:
            final, doubtful = own.copy(), final
            final[unsettled] = doubtful
        elif not isinstance(self.backbone, RefocusBackbone):
            crops = self.backbone.cut(hologram, aims, slide.distance_um)
            final = self.head.probabilities(self.backbone.features(crops))
        if final.shape == own.shape:  # not so for a head of only the six labels
            final = for_this_frame(final, diameters_um, patches)
        return Classified(aims, patches, diameters_um, own, final)

    def _classified(
        self, slide: FocusedSlide, network: Network, centres_px: Points
    ) -> tuple[Points, FloatImage, FloatImage, FloatImage]:
        """The centres and diameters, the classifier's own probabilities, and the final ones."""
        hologram, patches = slide.hologram, slide.patches(centres_px)
        seen = classify(network, patches)
        light = partial(given_light, wavelength_nm=hologram.optics.wavelength_nm)
        if not isinstance(self.backbone, RefocusBackbone):
            own = light(seen.probabilities)
            return centres_px, seen.diameter_um, own, own
        aims = np.rint(centres_px) + seen.offset_um / hologram.pitch_um
        off = _is_off_centre(seen) & clear_of_edge(hologram, aims)
        if off.any():  # the candidate lay on a bead of a faint cell, say
            centres_px = np.where(off[:, None], aims, centres_px)
            patches[off] = slide.patches(aims[off])
            seen.revise(off, classify(network, patches[off]))

        def labelled(one: Predictions) -> FloatImage:
            return light(self.head.probabilities(one.features) if self.head else one.probabilities)

        def in_other_views(rows: NDArray[np.intp]) -> FloatImage:
            others = views(patches[rows])[1:AVERAGED_VIEWS]
            chances = labelled(classify(network, np.concatenate(others)))
            return chances.reshape(len(others), len(rows), -1)

        final = average_doubtful(labelled(seen), in_other_views)
        return centres_px, seen.diameter_um, light(seen.probabilities), final


def clear_of_edge(hologram: Hologram, centres_px: Points) -> Mask:
    """Tells which points are far enough from the frame's edge and from its excluded pixels."""
    margin_px = EDGE_UM / hologram.pitch_um
    clear = inside(centres_px, hologram.shape, margin_px)
    return clear & hologram.frame.is_usable(centres_px, margin_px)


def _screened(
    slide: FocusedSlide, network: Network, centres_px: Points
) -> tuple[FloatImage, Predictions]:
    """The offsets are counted from the candidates, and not from their patches' middles."""
    patches, middles_px = slide.small_patches(centres_px)
    seen = classify(network, patches, SCREENER_BATCH)
    seen.offset_um[:] += (middles_px - centres_px) * slide.hologram.pitch_um
    return patches, seen


def _jobs(centres_px: Points, batch: int, most: int) -> list[Points]:
    """Shares the points out in whole batches. There is always one job, even if it is empty."""
    size = min(batch * (len(centres_px) // (THREADS * batch) + 1), most)
    return np.split(centres_px, range(size, len(centres_px), size))


def _is_off_centre(seen: Predictions) -> Mask:
    return np.asarray(np.hypot(*seen.offset_um.T) > OFF_CENTRE_UM)


def _aims_at_another(centres_px: Points, seen: Predictions, pitch_um: float) -> Mask:
    """Tells which candidates lie beside an object that has a well-centred candidate of its own."""
    centres_um = centres_px * pitch_um
    centred_um = centres_um[~_is_off_centre(seen)]
    rows, _, _ = close_pairs(centres_um + seen.offset_um, centred_um, SAME_AIM_UM)
    return np.isin(np.arange(len(centres_px)), rows)


def _median(values: FloatImage, default: float) -> float:
    return float(np.median(values)) if len(values) else default
