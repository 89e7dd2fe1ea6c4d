"""The bead assay: one in-line hologram to classified cells, or the reason why not."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from calibration.errors import BadSetting, InvalidFrame, UnreadableFile
from calibration.frames.frame import Frame, Plane, select_plane
from calibration.optics.constants import Optics
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.focus import find_focus
from device.assays.beads import blood, quality
from device.assays.beads.gate import counted_cells, gated
from device.assays.beads.profile import profile
from device.assays.beads.results import BeadField, BeadObject, BeadSummary
from device.assays.quality import check_exposure
from models.beads.candidates import EDGE_UM
from models.beads.classification import CELLS, CLASSES
from models.beads.files import CLASSIFIER, GENERATION, SCREENER
from models.beads.labels import CELL_KINDS, LARGEST_GATE_UM
from models.beads.reader import HEAP, BeadReader, Reading, Survey
from models.beads.slide import SMALL_PATCH
from models.card import ModelSet

LABEL_OF_CLASS, KIND_OF_CLASS = np.array([names[:2] for names in CLASSES], object).T


class BeadAssay:
    name = "beads"

    def __init__(
        self, model_set: ModelSet, detector: str | None = None, min_cell_um: float = 0.0
    ) -> None:
        if not 0 <= min_cell_um <= LARGEST_GATE_UM:
            detail = f"--min-cell-um is {min_cell_um:g}, not 0 to {LARGEST_GATE_UM}"
            raise BadSetting("rule_out_of_range", detail)
        if model_set.card.get("generation") != GENERATION:
            raise UnreadableFile("model_unsuitable", "its networks are of another generation")
        model_set.require([SCREENER, CLASSIFIER], ["wavelength_nm", "pixel_um", "distance_um"])
        self._set, self._min_cell_um = model_set, min_cell_um
        self.model = model_set.identity
        self.reader = BeadReader(model_set, by_gradient=detector == "gradient")

    def analyse(self, frame: Frame, optics: Optics) -> BeadField:
        plane = select_plane(frame, optics)
        hologram = self.hologram(plane)
        area_mm2 = _listed_area_mm2(hologram)
        try:
            distance_um = find_focus(hologram)
        except InvalidFrame:
            if not quality.is_empty_slide(hologram):
                raise
            side = SMALL_PATCH.side_px
            return BeadField(None, area_mm2, (), np.zeros((0, side, side, 2), np.float32))
        survey = self.survey(hologram, distance_um)
        quality.check_survey(survey, area_mm2)
        reading = self.reader.read(survey.slide, survey.marks)
        quality.check_reading(hologram, survey, reading, area_mm2)
        field = BeadField(
            round(survey.gauges.distance_um, 1),
            area_mm2,
            self._objects(reading, plane),
            reading.patches,
            round(blood.stray_red_cells(reading, optics.wavelength_nm), 2),
        )
        if blood.is_too_bloody([field], self._min_cell_um):
            raise InvalidFrame("too_bloody")
        return field

    def hologram(self, plane: Plane) -> Hologram:
        """Refuses optics that the models do not cover, and a bad exposure."""
        optics = plane.optics
        self._set.require_in_range(
            wavelength_nm=optics.wavelength_nm, pixel_um=optics.sample_pitch_um
        )
        check_exposure(plane.frame)
        return Hologram(plane.frame, optics)

    def survey(self, hologram: Hologram, distance_um: float) -> Survey:
        self._set.require_in_range(distance_um=distance_um)
        return self.reader.survey(hologram, distance_um)

    def summary(self, fields: Sequence[BeadField]) -> BeadSummary:
        kinds = Counter([one.kind for field in fields for one in field.objects])
        cells = profile(cell.label for cell in counted_cells(fields, self._min_cell_um))
        return {
            **cells,
            "free_beads": kinds["free_bead"],
            "red_cells": kinds["red_cell"],
            "small_cells": sum(kinds[kind] for kind in CELL_KINDS) - cells["cells"],
        }

    def _objects(self, reading: Reading, plane: Plane) -> tuple[BeadObject, ...]:
        x_px, y_px = (reading.centres_px * plane.step + (plane.x0, plane.y0)).round(2).T.tolist()
        classes = reading.classes
        diameters_um = np.full(len(classes), None)
        sized = np.flatnonzero((classes < CELLS) | (classes == HEAP))
        diameters_um[sized] = reading.diameters_um[sized].astype(float).round(1).tolist()
        objects = map(
            BeadObject,
            x_px,
            y_px,
            LABEL_OF_CLASS[classes],
            reading.confidences.astype(float).round(3).tolist(),
            KIND_OF_CLASS[classes],
            reading.beads.tolist(),
            diameters_um,
        )
        if self._min_cell_um:
            return tuple(gated(one, self._min_cell_um) for one in objects)
        return tuple(objects)


def _listed_area_mm2(hologram: Hologram) -> float:
    """The area in which objects are listed: all but the edges and the excluded pixels."""
    sides_um = (max(size * hologram.pitch_um - 2 * EDGE_UM, 1) for size in hologram.shape)
    usable = hologram.frame.usable_share(EDGE_UM / hologram.pitch_um)
    return max(math.prod(sides_um) * usable, 1) / 1e6
