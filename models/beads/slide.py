"""A slide in focus, from which the networks' inputs are cut.

A crowded slide is refocused whole, so that its twin image can be removed. A sparse one is refocused
only in a tile round each busy spot.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from calibration.frames.frame import FloatImage
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.object_plane import (
    FIELD_STEP,
    PLANE_BAND,
    PLANE_UM,
    TWIN_STEP,
    ObjectPlane,
    refocus_plane,
)
from calibration.optics.inline.refocus import PATCH, Grid, refocus_patches
from calibration.optics.inline.twin_image import rounds_needed
from models.beads.points import Points, close_pairs
from models.runner import THREADS

SMALL_PATCH = Grid(16, PLANE_UM, PLANE_BAND)  # holds the largest cell and its beads
TILE = Grid(28, PLANE_UM, PLANE_BAND)
TILE_COST = 3.0  # of a tile, over that of the same area of a whole plane


@dataclass(frozen=True)
class Tiles:
    """A square of `TILE` round each of `centres_px`, which are whole pixels of the frame."""

    fields: FloatImage
    centres_px: Points


@dataclass(frozen=True)
class FocusedSlide:
    """What neither the `plane` nor the `tiles` hold is refocused when it is asked for."""

    hologram: Hologram
    distance_um: float
    plane: ObjectPlane | None = None
    tiles: Tiles | None = None

    def patches(self, centres_px: Points) -> FloatImage:
        """A square of `PATCH` round the pixel nearest to each (x, y), with all of its detail."""
        patches = refocus_patches(self.hologram, centres_px, self.distance_um)
        if self.plane is None or self.plane.twin is None or not len(patches):
            return patches
        side = PATCH.side_px
        across_px = (np.arange(side) - (side - 1) / 2) * PATCH.pitch_um / self.hologram.pitch_um
        middles_px = np.rint(centres_px) - self.plane.origin_px
        x, y = ((middles_px.T[..., None] + across_px) / self.plane.step_px[:, None, None]).astype(
            "f4"
        )
        twin = cv2.remap(self.plane.twin, np.tile(x, side), y.repeat(side, axis=1), cv2.INTER_CUBIC)
        patches -= twin.reshape(patches.shape) * np.float32(TWIN_STEP)
        return patches

    def small_patches(self, centres_px: Points) -> tuple[FloatImage, Points]:
        """A square of `SMALL_PATCH` round each (x, y), and where exactly its middle lies."""
        side = SMALL_PATCH.side_px
        if plane := self.plane:
            corners = np.rint((centres_px - plane.origin_px) / plane.step_px - (side - 1) / 2)
            corners = corners.clip(0, np.subtract(plane.field.shape[1::-1], side)).astype(np.intp)
            steps = _squares(plane.field[None], np.zeros(len(corners), np.intp), corners)
            middles_px = plane.origin_px + (corners + (side - 1) / 2) * plane.step_px
            return steps * np.float32(FIELD_STEP), middles_px
        patches = np.empty((len(centres_px), side, side, 2), np.float32)
        middles_px, lacking = np.rint(centres_px), np.ones(len(centres_px), bool)
        if tiles := self.tiles:
            step_px, play = PLANE_UM / self.hologram.pitch_um, (TILE.side_px - side) // 2
            rows, held_by, _ = close_pairs(centres_px, tiles.centres_px, play * step_px)
            rows, first = np.unique(rows, return_index=True)
            held_by = held_by[first]
            shifts = np.rint((centres_px[rows] - tiles.centres_px[held_by]) / step_px)
            patches[rows] = _squares(tiles.fields, held_by, shifts.astype(np.intp) + play)
            middles_px[rows], lacking[rows] = tiles.centres_px[held_by] + shifts * step_px, False
        if lacking.any():
            rest = centres_px[lacking]
            patches[lacking] = refocus_patches(self.hologram, rest, self.distance_um, SMALL_PATCH)
        return patches, middles_px


def focus_slide(
    hologram: Hologram, distance_um: float, busy_px: Points | None = None
) -> FocusedSlide:
    """Given the `busy_px` spots, the slide has either a plane or tiles, whichever is less work."""
    rounds = rounds_needed(hologram)
    frame_um2 = hologram.shape[0] * hologram.shape[1] * hologram.pitch_um**2
    tile_um2 = TILE_COST * (TILE.side_px * TILE.pitch_um) ** 2
    if rounds or (busy_px is not None and len(busy_px) * tile_um2 > frame_um2):
        return FocusedSlide(
            hologram, distance_um, refocus_plane(hologram, distance_um, rounds, THREADS)
        )
    if busy_px is None:
        return FocusedSlide(hologram, distance_um)
    with ThreadPoolExecutor(THREADS) as pool:
        parts = pool.map(
            lambda spots: refocus_patches(hologram, spots, distance_um, TILE),
            np.array_split(busy_px, THREADS),
        )
        return FocusedSlide(
            hologram, distance_um, tiles=Tiles(np.concatenate([*parts]), np.rint(busy_px))
        )


def _squares(
    fields: NDArray[Any], rows: NDArray[np.intp], corners: NDArray[np.intp]
) -> NDArray[Any]:
    """A small patch from each of those rows of `fields`, at its (x, y) corner."""
    side = SMALL_PATCH.side_px
    lines = fields.reshape(*fields.shape[:2], 2 * fields.shape[2])  # whole lines move fastest
    every = sliding_window_view(lines, (side, 2 * side), (1, 2))
    return np.asarray(every[rows, corners[:, 1], 2 * corners[:, 0]].reshape(-1, side, side, 2))
