"""Each segmented cell's position, outline and integrated phase."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.frame import Image
from calibration.off_axis.background import enlarge, shrink, swell
from models.segmentation.encoding import PITCH_UM
from models.segmentation.segmenter import Segmentation

LEAST_AREA_UM2 = 11.0
SKIRT_PX = 3  # blur carries some of a cell's phase this far past its outline
STACK_RATIO = 1.55
FAINTEST_SHARE = 0.2  # of the usual height; fainter outlines are ripples beside dense cells
FOREIGN_RAD = 0.6


@dataclass(frozen=True)
class Blob:
    """One cell on the network's grid. `overlap` is the share of its area that lies on another."""

    zone: int
    x: float
    y: float
    area_um2: float
    phase_rad_um2: float
    height_rad: float
    circularity: float
    on_border: bool
    overlap: float


def level_between(phase: Image, segmentation: Segmentation) -> Image:
    """Take the last of the swell out, now that the cells are known. It would bias every volume."""
    objects = ((segmentation.margin > 0) | (np.abs(phase) > FOREIGN_RAD)).view(np.uint8)
    clear = (cv2.dilate(objects, _disc(SKIRT_PX)) == 0).astype(np.float32)
    weights = shrink(clear)
    ground = swell(np.divide(shrink(phase * clear), weights.clip(1e-3)), weights, 4.0)
    return phase - enlarge(ground, phase.shape)


def find_blobs(
    phase: Image, segmentation: Segmentation, dark: NDArray[np.bool_] | None
) -> list[Blob]:
    """Phase adds where cells overlap, and the watershed halves the overlap: each cell gains about
    as much of its neighbour as it loses to it, and the sum over a clump is exact.
    """
    inside = segmentation.margin > 0
    labels = segmentation.zones * inside
    bins = segmentation.count + 1
    at = np.flatnonzero(labels)
    owners = labels.ravel()[at]
    rows, columns = np.divmod(at, labels.shape[1])
    areas = np.bincount(owners, minlength=bins)
    x, y, overlap = (
        np.bincount(owners, values, bins) / np.maximum(areas, 1)
        for values in (columns, rows, segmentation.overlap.ravel()[at])
    )
    skirted = np.flatnonzero(cv2.dilate(inside.view(np.uint8), _disc(SKIRT_PX)).view(bool))
    sums = np.bincount(segmentation.zones.ravel()[skirted], phase.ravel()[skirted], bins)
    cut = set(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]).tolist())
    if dark is not None:  # a field stop is a border too
        cut.update(labels[cv2.dilate(dark.view(np.uint8), _disc(SKIRT_PX)) > 0].tolist())
    blobs = [
        Blob(
            zone,
            float(x[zone]),
            float(y[zone]),
            float(areas[zone] * PITCH_UM**2),
            float(sums[zone] * PITCH_UM**2),
            *_height_and_circularity(phase, labels, zone, round(x[zone]), round(y[zone])),
            zone in cut,
            float(overlap[zone]),
        )
        for zone in range(1, bins)
        if areas[zone] * PITCH_UM**2 >= LEAST_AREA_UM2
    ]
    usual_rad = float(np.median([abs(blob.height_rad) for blob in blobs])) if blobs else 0.0
    return [blob for blob in blobs if abs(blob.height_rad) >= FAINTEST_SHARE * usual_rad]


def mark_stacks(blobs: list[Blob]) -> list[Blob]:
    """Two cells squarely on each other have one outline, but twice the mass and twice the height.

    A large cell is no higher than the others and a round one no heavier, so neither is marked.
    """
    whole = [(b.phase_rad_um2, b.phase_rad_um2 / b.area_um2) for b in blobs if not b.on_border]
    if not whole:
        return blobs
    mass, height = STACK_RATIO * np.median(whole, axis=0)
    return [
        replace(b, overlap=1.0) if b.phase_rad_um2 > max(mass, height * b.area_um2) else b
        for b in blobs
    ]


def foreign_area_um2(phase: Image, segmentation: Segmentation) -> float:
    """The area of objects, thicker than a speck, that were not taken for red cells."""
    cells = ((segmentation.margin > 0) & (segmentation.zones > 0)).view(np.uint8)
    others = (np.abs(phase) > FOREIGN_RAD) & (cv2.dilate(cells, _disc(5)) == 0)
    solid = cv2.morphologyEx(others.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    return cv2.countNonZero(solid) * PITCH_UM**2


def surroundings_rad(
    phase: Image, segmentation: Segmentation, blobs: list[Blob]
) -> tuple[float, float]:
    """The median phase 0.5 to 1 µm outside some outlines, and 0.75 to 1.5 µm outside."""
    windows = [_window(round(b.x), round(b.y)) for b in blobs[:: len(blobs) // 16 + 1]]
    outside = [(segmentation.margin[window] <= 0).view(np.uint8) for window in windows]
    apart = np.concatenate([cv2.distanceTransform(o, cv2.DIST_L2, 5).ravel() for o in outside])
    values = np.concatenate([phase[window].ravel() for window in windows])
    rings = (values[(apart > low) & (apart <= high)] for low, high in ((2.3, 4.3), (3.3, 6.3)))
    near, far = (float(np.median(ring)) if ring.size else 0.0 for ring in rings)
    return near, far


def _window(x: int, y: int) -> tuple[slice, slice]:
    return np.s_[max(y - 36, 0) : y + 36, max(x - 36, 0) : x + 36]


def _height_and_circularity(
    phase: Image, labels: NDArray[np.int32], zone: int, x: int, y: int
) -> tuple[float, float]:
    """The median phase, and 4πA/P² of the outline, smoothed so that pixel steps add no length."""
    window = _window(x, y)
    cell = labels[window] == zone
    heights = np.sort(phase[window][cell])
    if not heights.size:
        return 0.0, 0.0
    outlines, _ = cv2.findContours(cell.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points = max(outlines, key=len)[:, 0].astype(np.float32)
    ring = np.concatenate([points[-1:], points, points[:1]])
    points = (ring[:-2] + ring[1:-1] + ring[2:]) / 3
    perimeter = cv2.arcLength(points, closed=True)
    circularity = 4 * math.pi * cv2.contourArea(points) / max(perimeter, 1) ** 2
    return float(heights[len(heights) // 2]), min(1.0, circularity)


def _disc(radius_px: int) -> cv2.typing.MatLike:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2)
