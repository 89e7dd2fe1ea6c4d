"""Match the points of a table of labels with the objects that analysis finds in their frame."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from calibration.errors import InvalidFrame
from calibration.frames.frame import Plane
from calibration.optics.inline.focus import find_focus
from device.assays.beads.assay import BeadAssay
from device.assays.beads.learning.features import frame_features
from device.assays.beads.quality import check_imaging
from device.assays.learning import LabelledFrame, Placement, Points
from models.beads.candidates import clear_of_edge
from models.beads.classification import by_label, classify
from models.beads.finder import Marks
from models.beads.labels import BACKGROUND
from models.beads.retraining.cache import FeatureCache
from models.beads.slide import FocusedSlide
from models.card import ModelSet

SNAP_UM = 12.0  # a cell's label this near to a candidate means that candidate
ON_OBJECT_UM = 5.0  # the same for a label of background, which may be a bead beside a cell
LEAST_ON_OBJECTS = 0.5  # of the labelled cells; points strewn at random hit far fewer
LEAST_CHECKED = 3  # cells; fewer could all be ones that the finder missed
SAME_CELL_UM = 8.0
PART_OF_UM = 14.0  # from a cell's centre to one of its own beads
PRESUMED_FROM = 0.7  # the classifier's probability of background
SURE_CELL = 0.1  # the same, under which an unlabelled neighbour is left alone


class BeadImporter:
    def __init__(self, model_set: ModelSet, data: Path) -> None:
        self._assay, self._cache = BeadAssay(model_set), FeatureCache(data, model_set)

    def place(self, plane: Plane, points_px: Points, labels: Sequence[str]) -> Placement:
        hologram = self._assay.hologram(plane)
        survey = self._assay.survey(hologram, find_focus(hologram))
        check_imaging(hologram, survey.gauges)
        is_cell = np.array([label != BACKGROUND for label in labels], bool)
        _require_on_objects(points_px[is_cell], survey.marks, hologram.pitch_um)
        candidates = survey.marks.candidates[clear_of_edge(hologram, survey.marks.candidates)]
        reaches_px = np.where(is_cell, SNAP_UM, ON_OBJECT_UM) / hologram.pitch_um
        centres = _snapped(points_px, candidates, reaches_px, is_cell)
        listed, distance_um = clear_of_edge(hologram, centres), survey.gauges.distance_um
        others = self._presumed(survey.slide, candidates, centres[listed])
        presumed = [(x_px, y_px, BACKGROUND) for x_px, y_px in others.round(2).tolist()]
        return Placement(distance_um, listed, centres[listed], presumed)

    def prepare(self, frame: LabelledFrame, plane: Plane) -> None:
        frame_features(self._cache, frame, lambda: plane)

    def _presumed(self, slide: FocusedSlide, candidates: Points, labelled: Points) -> Points:
        """Unlabelled candidates that are background, the nearest to a label first.

        They are what the classifier calls so, and parts of a labelled object, such as a cell's own
        bead. A table lists no false detections, and a head that saw none would take them for cells.
        """
        nearest_um = KDTree(labelled).query(candidates)[0] * slide.hologram.pitch_um
        others, nearest_um = (each[nearest_um > SAME_CELL_UM] for each in (candidates, nearest_um))
        seen = classify(self._assay.reader.classifier.network, slide.patches(others))
        background = by_label(seen.probabilities)[:, -1]
        rows = np.flatnonzero(
            background > np.where(nearest_um < PART_OF_UM, SURE_CELL, PRESUMED_FROM)
        )
        rows = rows[np.argsort(nearest_um[rows], kind="stable")]
        return np.asarray(others[rows[: len(labelled)]])


def _require_on_objects(cells_px: Points, marks: Marks, pitch_um: float) -> None:
    """Refuses labelled cells that lie on empty ground, as when the picture was turned."""

    def are_on_objects(points_px: Points) -> bool:
        on_cell = KDTree(marks.candidates).query(points_px)[0] * pitch_um < SNAP_UM
        on_mark = KDTree(marks.beads).query(points_px)[0] * pitch_um < ON_OBJECT_UM
        return bool(np.mean(on_cell | on_mark) >= LEAST_ON_OBJECTS)

    if len(cells_px) >= LEAST_CHECKED and not are_on_objects(cells_px):
        swapped = are_on_objects(cells_px[:, ::-1])
        raise InvalidFrame("labels_miss_objects", "x and y are swapped" * swapped)


def _snapped(
    points_px: Points,
    candidates: Points,
    reaches_px: np.typing.NDArray[np.float64],
    is_cell: np.typing.NDArray[np.bool_],
) -> Points:
    """The head must learn from patches cut where the finder points, not where a person does.

    Each candidate takes one label: the nearest cell, or else the nearest background.
    """
    snapped = points_px.copy()
    apart_px, nearest = KDTree(candidates).query(points_px)
    order = np.lexsort((apart_px, ~is_cell))
    order = order[apart_px[order] < reaches_px[order]]
    rows = order[np.unique(nearest[order], return_index=True)[1]]
    snapped[rows] = candidates[nearest[rows]]
    return snapped
