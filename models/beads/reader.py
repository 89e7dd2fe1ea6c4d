"""A bead model set at work: from a hologram and its focus to a list of objects."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import FloatImage, Mask
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.refocus import Refocused, refocus_overview
from models.beads.candidates import CandidateClassifier, Classified, Gauges, clear_of_edge
from models.beads.classification import (
    CELLS,
    CLASS_OF,
    CLASSES,
    NOTHING,
    RED_CELLS,
    by_label,
)
from models.beads.detection import detect
from models.beads.files import DETECTOR, FINDER
from models.beads.finder import Finder, Marks
from models.beads.points import Points, close_pairs, strongest
from models.beads.slide import FocusedSlide, focus_slide
from models.card import ModelSet
from models.runner import THREADS, Network

FREE_BEAD, HEAP = CLASS_OF["free_bead"], CLASS_OF["several_cells"]  # debris follows a heap
BEADS_OF_CLASS = np.array([beads for _, _, beads in CLASSES])
SAME_CELL = 0.6  # of a cell's diameter: two candidates that are closer lie on the same cell
SAME_HEAP_UM = 27.0  # the finder points at each cell of a heap, and along a fibre
SAME_MARK_UM = 4.0  # two beads or red cells cannot be closer
# A bound bead's centre lies 3 µm beyond its cell's rim. Between these two distances from the rim,
# the finder's own opinion says whether a bead is bound.
FREE_REACH_UM, BOUND_REACH_UM = 2.0, 8.0
SITE_BOUND_REACH_UM = 11.0  # with a site's head, which may have learnt beads of up to 10 µm
HEAP_SPREAD = 1.4  # a heap or a piece of debris reaches this much further than a disc of its area
UNSEEN_CELL_UM = 16.0  # the diameter that is assumed for a candidate at the frame's edge


@dataclass(frozen=True)
class Survey:
    """How a frame was imaged and where its objects are, before any is classified."""

    gauges: Gauges
    overview: Refocused
    slide: FocusedSlide
    marks: Marks


@dataclass(frozen=True)
class Reading:
    """A row for each object; `classes` index `CLASSES`.

    The first rows went through the classifier, and have `patches`, `diameters_um` and
    `cell_chances`, the probability that the object is a cell. The others are free beads.
    `recognised` objects are single cells, beads or red cells, by label or to the classifier itself.
    """

    centres_px: Points
    classes: NDArray[np.intp]
    confidences: FloatImage
    beads: NDArray[np.intp]
    recognised: Mask
    patches: FloatImage
    diameters_um: FloatImage
    cell_chances: FloatImage


class BeadReader:
    """With `by_gradient`, or for a set without a finder, the paper's detector finds the objects."""

    def __init__(self, model_set: ModelSet, by_gradient: bool = False) -> None:
        files = model_set.files
        self.classifier = CandidateClassifier(model_set)
        self._networks = None
        if FINDER in files and not by_gradient:
            self._networks = Network(files[DETECTOR]), Finder(files[FINDER])

    def survey(self, hologram: Hologram, distance_um: float) -> Survey:
        """Refines the distance, and marks the objects at that distance."""
        overview = refocus_overview(hologram, distance_um, THREADS)
        if self._networks:
            spots = detect(self._networks[0], overview)
        else:
            from models.baselines.gradient_detector import detect_gradient

            spots = detect_gradient(hologram)
        gauges = self.classifier.gauge(hologram, spots[clear_of_edge(hologram, spots)], distance_um)
        slide = focus_slide(hologram, gauges.distance_um, spots)
        marks = self._networks[1].find(slide) if self._networks else Marks.of_candidates(spots)
        return Survey(gauges, overview, slide, marks)

    def read(self, slide: FocusedSlide, marks: Marks) -> Reading:
        hologram = slide.hologram
        clear = clear_of_edge(hologram, marks.candidates)
        order = np.flatnonzero(clear)[np.argsort(marks.candidates[clear, 1], kind="stable")]
        seen = self.classifier.classify(slide, marks.candidates[order])
        classes, confidences, cell_chances = _classes(seen)
        centres_um = seen.centres_px * hologram.pitch_um
        kept = _distinct(centres_um, classes, confidences, seen.diameters_um)
        rows, found = (np.flatnonzero(kept & ((classes == FREE_BEAD) == side)) for side in (0, 1))
        marks = _with_beads(marks, seen.centres_px[found], confidences[found], hologram.pitch_um)

        # Cells at the edge are not listed, and their beads must not be listed as free.
        unseen = np.count_nonzero(~clear)
        host, part = _beads_on(
            np.r_[centres_um[rows], marks.candidates[~clear] * hologram.pitch_um],
            np.r_[classes[rows], np.zeros(unseen, np.intp)],
            np.r_[seen.diameters_um[rows], np.full(unseen, UNSEEN_CELL_UM)],
            marks.beads * hologram.pitch_um,
            marks.bound,
            SITE_BOUND_REACH_UM if self.classifier.head else BOUND_REACH_UM,
        )
        free = clear_of_edge(hologram, marks.beads)
        free[part] = False
        held = np.bincount(host, minlength=len(rows))[: len(rows)]
        beads = np.where(classes[rows] < HEAP, BEADS_OF_CLASS[classes[rows]], held)

        recognised = classes < HEAP
        if self.classifier.head:  # one that wrongly rejects cells must not make the frame foreign
            recognised |= seen.factory_probabilities.argmax(axis=1) < CELLS
        each_free = np.ones(np.count_nonzero(free), np.intp)
        return Reading(
            np.r_[seen.centres_px[rows], marks.beads[free]],
            np.r_[classes[rows], FREE_BEAD * each_free],
            np.r_[confidences[rows], marks.confidences[free]],
            np.r_[beads, each_free],
            np.r_[recognised[rows], each_free > 0],
            seen.patches[rows],
            seen.diameters_um[rows],
            cell_chances[rows],
        )


def _classes(seen: Classified) -> tuple[NDArray[np.intp], FloatImage, FloatImage]:
    """Each candidate's class, the probability of its label, and that of a cell."""
    kinds = seen.probabilities
    if kinds.shape[1] != len(CLASSES):  # a head of six labels leaves the kind to the classifier
        kinds = seen.factory_probabilities
    labels = by_label(seen.probabilities)
    classes = labels.argmax(axis=1)
    classes += (classes == CELLS) * kinds[:, CELLS:].argmax(axis=1)
    return classes, labels.max(axis=1), 1 - labels[:, CELLS]


def _with_beads(marks: Marks, beads_px: Points, confidences: FloatImage, pitch_um: float) -> Marks:
    """Adds the candidates that proved to be beads, where the finder has not marked them as such."""
    new = np.ones(len(beads_px), bool)
    new[close_pairs(beads_px, marks.beads, SAME_MARK_UM / pitch_um)[0]] = False
    return replace(
        marks,
        beads=np.r_[marks.beads, beads_px[new]],
        bound=np.r_[marks.bound, np.zeros(np.count_nonzero(new), bool)],
        confidences=np.r_[marks.confidences, confidences[new]],
    )


def _distinct(
    centres_um: Points, classes: NDArray[np.intp], confidences: FloatImage, diameters_um: FloatImage
) -> Mask:
    """Tells which candidates are real objects; of two on the same object, the surer stays."""
    kept = np.zeros(len(classes), bool)
    for members, radii_um in (
        (classes < CELLS, SAME_CELL * diameters_um),
        ((classes >= CELLS) & (classes < HEAP), np.full(len(classes), SAME_MARK_UM)),
        ((classes >= HEAP) & (classes != NOTHING), np.full(len(classes), SAME_HEAP_UM)),
    ):
        kept[members] = strongest(centres_um[members], confidences[members], radii_um[members])
    return kept


def _beads_on(
    hosts_um: Points,
    classes: NDArray[np.intp],
    diameters_um: FloatImage,
    beads_um: Points,
    bound: Mask,
    bound_reach_um: float,
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows of each host and bead such that the bead is on that host, and so is not free.

    A red cell binds no beads, but the finder may have marked the red cell itself as one.
    """
    radii_um = diameters_um / 2 * np.where(classes < HEAP, 1, HEAP_SPREAD)
    reach_um = float(radii_um.max(initial=0)) + bound_reach_um
    host, bead, apart_um = close_pairs(hosts_um, beads_um, reach_um)
    order = np.lexsort((apart_um, host))
    host, bead, apart_um = host[order], bead[order], apart_um[order]
    # A cell that was counted with n beads has at least its n nearest.
    counted = np.arange(len(host)) - np.searchsorted(host, host) < BEADS_OF_CLASS[classes[host]]
    within_um = radii_um[host] + np.where(bound[bead] | counted, bound_reach_um, FREE_REACH_UM)
    on_host = apart_um < np.where(np.isin(classes[host], RED_CELLS), SAME_MARK_UM, within_um)
    return host[on_host], bead[on_host]
