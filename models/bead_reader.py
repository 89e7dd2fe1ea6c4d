"""A bead model set at work: from a hologram and its focus to classified objects."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from calibration.flat_field import Hologram
from calibration.frame import Image
from calibration.refocus import Overview, refocus_overview, refocus_patches
from models.card import ModelSet
from models.classification import BATCH, CLASSES, NOTHING, judge, second_look
from models.detection import Points, detect
from models.labels import CELL_LABELS
from models.runner import THREADS, Network

EDGE_UM = 17.0  # nearer to the edge, an object's beads may lie outside the frame
IN_FOCUS_UM2 = 4.0  # wavelength times distance
SAME_CELL_UM = 8.0  # two cells' centres cannot be closer
SAME_GROUP_UM = 27.0  # the detector points at each cell of a group, and along a fibre
GROUPS = [i for i, (_, kind, _) in enumerate(CLASSES) if kind in ("several_cells", "debris")]
CELLS = len(CELL_LABELS)


@dataclass(frozen=True)
class Reading:
    """A row for each object; `classes` index `CLASSES`. The gauges are medians over the objects."""

    distance_um: float
    centres_px: Points
    classes: NDArray[np.intp]
    confidences: Image
    patches: Image
    blur_um: float
    gain: float


class BeadReader:
    def __init__(self, model_set: ModelSet) -> None:
        self.detector = Network(model_set.files["detector.tflite"])
        self.classifier = Network(model_set.files["classifier.tflite"])

    def find(self, hologram: Hologram, distance_um: float) -> tuple[Overview, Points]:
        """The overview, and the candidates that are clear of its edge."""
        overview = refocus_overview(hologram, distance_um, THREADS)
        centres = detect(self.detector, overview)
        margin = EDGE_UM / hologram.pitch_um
        far_edge = np.array(hologram.shape[::-1]) - 1 - margin
        return overview, centres[((centres >= margin) & (centres <= far_edge)).all(axis=1)]

    def read(self, hologram: Hologram, centres: Points, distance_um: float) -> Reading:
        distance_um = self._sharpened(hologram, centres, distance_um)
        patches = refocus_patches(hologram, centres, distance_um)
        judged = judge(self.classifier, patches)
        probabilities = second_look(self.classifier, patches, judged.probabilities)

        # The kinds of background are one label, so they vote together.
        background = probabilities[:, CELLS:].sum(axis=1)
        likeliest_cell = probabilities[:, :CELLS].max(axis=1)
        classes = np.where(
            likeliest_cell > background,
            probabilities[:, :CELLS].argmax(axis=1),
            CELLS + probabilities[:, CELLS:].argmax(axis=1),
        )
        confidences = np.maximum(likeliest_cell, background)
        kept = _distinct(centres * hologram.pitch_um, classes, confidences)
        blur_um, gain = (
            float(np.median(gauge[kept])) if len(kept) else ideal
            for gauge, ideal in ((judged.blur_um, 0.0), (judged.gain, 1.0))
        )
        return Reading(
            distance_um,
            centres[kept],
            classes[kept],
            confidences[kept],
            patches[kept],
            blur_um,
            gain,
        )

    def _sharpened(self, hologram: Hologram, centres: Points, distance_um: float) -> float:
        """Move to the plane where the classifier itself finds a sample of the objects in focus."""
        sample = centres[:: len(centres) // BATCH + 1]
        for _ in range(4):
            judged = judge(self.classifier, refocus_patches(hologram, sample, distance_um))
            errors = judged.defocus_um2[judged.probabilities[:, NOTHING] < 0.5]
            error = float(np.median(errors)) if len(errors) else 0.0
            distance_um -= error / hologram.optics.wavelength_um
            if abs(error) < 2 * IN_FOCUS_UM2:
                break
        return distance_um


def _distinct(
    centres_um: Points, classes: NDArray[np.intp], confidences: Image
) -> NDArray[np.intp]:
    """Real objects, each once: of two candidates on the same one, the surer stays."""
    real = np.flatnonzero(classes != NOTHING)
    real = real[np.argsort(centres_um[real, 1], kind="stable")]
    kept = np.ones(len(real), bool)
    for gap in range(1, len(real)):  # neighbours in y order, until all are too far apart
        first, second = real[:-gap], real[gap:]
        offsets = centres_um[second] - centres_um[first]
        if offsets[:, 1].min() > SAME_GROUP_UM:
            break
        group = (classes[first] == classes[second]) & np.isin(classes[first], GROUPS)
        same = np.hypot(*offsets.T) < np.where(group, SAME_GROUP_UM, SAME_CELL_UM)
        first_surer = confidences[first] >= confidences[second]
        kept[gap:] &= ~(same & first_surer)
        kept[:-gap] &= ~(same & ~first_surer)
    return np.asarray(real[kept])
