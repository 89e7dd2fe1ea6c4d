"""The parts of an in-line hologram that are searched for the focus."""

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import FloatImage
from calibration.optics.inline.flat_field import Hologram

STEPS = 6  # places are tried this many times across a tile
LEAST_SIDE_PX = 32
LEAST_SHIFT = 0.7  # of a side, between two tiles; nearer ones would show the same objects
LEAST_ENERGY = 0.25  # of the busiest tile's; an emptier tile would add only noise


def busiest_tiles(hologram: Hologram, side: int, binning: int, most: int) -> FloatImage:
    """The contrast in up to `most` squares with the strongest fringes, the busiest first.

    Each is `side` pixels after `binning`, or as much of that as the frame holds.
    """
    height, width = (min(side, size // binning) for size in hologram.shape)
    shape = height * binning, width * binning
    tiles = hologram.windows(_busiest_corners(hologram, shape, most), shape)
    if binning == 1:
        return tiles
    column = tiles.reshape(-1, shape[1])
    binned = cv2.resize(column, (width, len(tiles) * height), interpolation=cv2.INTER_AREA)
    return np.asarray(binned, np.float32).reshape(-1, height, width)


def limited_binning(hologram: Hologram, binning: int) -> int:
    """At least 1, and no more than leaves the frame `LEAST_SIDE_PX` across."""
    return max(1, min(binning, min(hologram.shape) // LEAST_SIDE_PX))


def ramp(length: int, rise: int, fall: int) -> FloatImage:
    """1, but for a smooth rise from 0 at the start and a fall to 0 at the end."""
    index = np.arange(length, dtype=np.float32) + 0.5
    edge = np.minimum(np.minimum(index / max(rise, 1), index[::-1] / max(fall, 1)), 1)
    return np.asarray(np.sin(np.pi / 2 * edge) ** 2, np.float32)


def _busiest_corners(hologram: Hologram, shape: tuple[int, int], most: int) -> NDArray[np.intp]:
    """The (x, y) corners of windows that hardly overlap, each centred on its strongest fringes."""
    block = max(1, min(shape) // hologram.binning // STEPS)
    sampled = max(1, block // 4)  # every row would cost more than the rest of the search
    rows, columns = (size // block for size in hologram.coarse.shape)
    bands = hologram.coarse[: rows * block, : columns * block].reshape(rows, block, -1)
    across = np.einsum("ayx,ayx->ax", bands[:, ::sampled], bands[:, ::sampled])
    energy = across.reshape(rows, columns, block) @ np.ones(block, np.float32)
    energy = cv2.GaussianBlur(energy, (0, 0), STEPS / 5, borderType=cv2.BORDER_CONSTANT)
    tops, lefts = (
        ((np.arange(count) + 0.5) * block * hologram.binning - side / 2).clip(0, size - side)
        for count, side, size in zip(energy.shape, shape, hologram.shape, strict=True)
    )
    least, corners = LEAST_ENERGY * energy.max(), []
    for _ in range(most):
        row, column = np.unravel_index(energy.argmax(), energy.shape)
        if energy[row, column] < least:
            break
        corners.append((lefts[column], tops[row]))
        near_rows = np.abs(tops - tops[row]) < LEAST_SHIFT * shape[0]
        energy[np.ix_(near_rows, np.abs(lefts - lefts[column]) < LEAST_SHIFT * shape[1])] = -1
    return np.array(corners, np.intp)
