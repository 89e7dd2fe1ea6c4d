"""The red-cell assay: an off-axis hologram, or a phase map, to separate cells and their masses."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from scipy import fft

from calibration.errors import InvalidFrame, UnreadableFile
from calibration.frames.frame import FloatImage, Frame, select_plane
from calibration.optics.constants import Optics
from calibration.optics.off_axis.recovery import PhaseMap, from_phase, recover_phase
from calibration.optics.off_axis.resampling import resize
from calibration.optics.off_axis.wave import recover_wave
from device.assays.quality import check_exposure
from device.assays.red_cells.checks import check_field
from device.assays.red_cells.indices import summarise
from device.assays.red_cells.results import (
    CellMaps,
    RedCell,
    RedCellField,
    RedCellSettings,
    RedCellSummary,
)
from device.assays.red_cells.selection import red_cells, single_cells
from device.assays.red_cells.sizes import (
    Regions,
    level_between,
    measure_regions,
)
from models.card import ModelSet
from models.runner import THREADS, Network
from models.segmentation.encoding import NETWORK_FILE, PITCH_UM, STRIDE
from models.segmentation.segmenter import Segmentation, segment

MOST_CLIPPED = 0.25  # good fringes swing to the top of the range
LEAST_SIDE_UM = 12.0  # one cell and the background round it
MOST_AREA_MM2 = 1.0  # which takes about 500 MB
LEAST_RESOLVED_PER_UM = 0.3  # a narrower sideband spreads a cell over its neighbours
MOST_INVERTED = 0.2  # of the cells' area; with more upside down, the other sign is tried
PATCH_PX = 24  # 12 µm


class RedCellAssay:
    name = "red-cells"

    def __init__(self, model_set: ModelSet, settings: RedCellSettings | None = None) -> None:
        model_set.require([NETWORK_FILE], ["wavelength_nm", "sample_pitch_um"])
        if model_set.card.get("training", {}).get("pitch_um", PITCH_UM) != PITCH_UM:
            raise UnreadableFile("model_unsuitable", f"it does not work at {PITCH_UM} µm a pixel")
        self.model = model_set.identity
        self._model_set = model_set
        self._settings = settings or RedCellSettings()
        self._network = Network(model_set.files[NETWORK_FILE])

    def analyse(self, frame: Frame, optics: Optics) -> RedCellField:
        plane = select_plane(frame, optics)
        check_exposure(plane.frame, MOST_CLIPPED)
        self._check_optics(plane.frame.counts.shape, plane.optics)
        with fft.set_workers(THREADS):
            wave = recover_wave(frame, optics)
            if wave.resolved_per_um < LEAST_RESOLVED_PER_UM:
                is_fine = wave.sideband.is_near_twin
                raise InvalidFrame("carrier_too_fine" if is_fine else "carrier_too_low")
            phase_map = recover_phase(wave)
        return self._measure(phase_map, optics)

    def analyse_phase(self, frame: Frame, optics: Optics) -> RedCellField:
        """The frame holds phase in radians, wrapped or not, level or not."""
        self._check_optics(frame.counts.shape, optics)
        return self._measure(from_phase(frame, _grid(frame.counts.shape, optics)), optics)

    def summary(self, fields: Sequence[RedCellField]) -> RedCellSummary:
        return summarise(fields, self._settings)

    def _check_optics(self, shape: tuple[int, ...], optics: Optics) -> None:
        pitch_um = optics.sample_pitch_um
        self._model_set.require_in_range(
            wavelength_nm=optics.wavelength_nm, sample_pitch_um=pitch_um
        )
        height_um, width_um = shape[0] * pitch_um, shape[1] * pitch_um
        if min(height_um, width_um) < LEAST_SIDE_UM or height_um * width_um > MOST_AREA_MM2 * 1e6:
            raise InvalidFrame("field_size", f"it is {width_um:.0f}×{height_um:.0f} µm")

    def _measure(self, phase_map: PhaseMap, optics: Optics) -> RedCellField:
        footprint = phase_map.footprint
        phase_map, phase, segmentation = self._segment(phase_map, _grid(footprint.shape, optics))
        phase = level_between(phase, segmentation)
        area_um2 = math.prod(footprint.shape) * optics.sample_pitch_um**2
        dark = phase_map.dark
        if dark is not None:
            dark = resize(dark, phase.shape, cv2.INTER_LINEAR)
        found = measure_regions(phase, segmentation, dark, area_um2 / phase.size, optics)
        cells = found.where(red_cells(found))
        withheld = check_field(cells, phase, segmentation, optics, self._settings.dried)
        numbers = np.zeros(segmentation.count + 1, np.uint16)
        numbers[cells.zone] = np.arange(1, len(cells.zone) + 1)
        maps = CellMaps(phase_map, segmentation.zones, numbers, segmentation.margin)
        return RedCellField(
            round(phase_map.distance_um, 1) + 0.0,
            area_um2 / 1e6 * (1 if dark is None else 1 - float(dark.mean())),
            self._objects(cells, maps, withheld),
            withheld,
            _patches(phase, cells),
            maps,
        )

    def _segment(
        self, phase_map: PhaseMap, grid: tuple[int, ...]
    ) -> tuple[PhaseMap, FloatImage, Segmentation]:
        """Recovery chooses the sign without knowing red cells, so the network may overrule it."""
        phase = resize(phase_map.phase, grid, cv2.INTER_CUBIC)
        segmentation = segment(self._network, phase)
        if segmentation.inverted_share > MOST_INVERTED:
            other_map = phase_map.inverted()
            other_phase = resize(other_map.phase, grid, cv2.INTER_CUBIC)
            other = segment(self._network, other_phase)
            if other.count > segmentation.count and other.inverted_share < MOST_INVERTED:
                return other_map, other_phase, other
        return phase_map, phase, segmentation

    def _objects(self, cells: Regions, maps: CellMaps, withheld: str | None) -> tuple[RedCell, ...]:
        settings, nothing = self._settings, [None] * len(cells.zone)
        path_um3, step = cells.path_um3 * settings.gain, settings.index_step
        centres_px = maps.phase_map.footprint.points(cells.centre, maps.margin.shape)
        x_px, y_px = centres_px.round(2).T.tolist()
        single = single_cells(cells)
        columns = (
            x_px,
            y_px,
            cells.area_um2.round(2).tolist(),
            (path_um3 / step).round(2).tolist() if step and not withheld else nothing,
            nothing if withheld else (path_um3 / settings.alpha_um3_per_pg).round(3).tolist(),
            cells.circularity.round(3).tolist(),
            cells.on_border.tolist(),
            cells.overlapping.tolist(),
            (single & (not withheld)).tolist(),
        )
        return tuple(map(RedCell, *columns))


def _grid(shape: tuple[int, ...], optics: Optics) -> tuple[int, ...]:
    """The network's grid covers the frame exactly, so that a turned frame gives a turned grid."""
    return tuple(
        STRIDE * round(size * optics.sample_pitch_um / PITCH_UM / STRIDE) for size in shape
    )


def _patches(phase: FloatImage, cells: Regions) -> FloatImage:
    padded = np.pad(phase, PATCH_PX // 2)
    x, y = np.ceil(cells.centre).astype(int).T
    windows = np.lib.stride_tricks.sliding_window_view(padded, (PATCH_PX, PATCH_PX))
    return np.asarray(windows[y, x], np.float32)
