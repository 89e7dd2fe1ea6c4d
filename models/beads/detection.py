"""Where a frame is busy: peaks of the int8 detector's heat map over the refocused overview.

The focus is gauged at these spots, and on a sparse frame the finder looks only round them.
"""

from dataclasses import replace

import numpy as np

from calibration.optics.inline.refocus import Refocused
from models.beads.points import Points
from models.runner import Network, Quantised

THRESHOLD = -2.0  # a logit; generous, because the finder rejects what is not there
TILE = 272  # of the overview at a time: a new input size costs the runtime more than a run does
HALO = 8  # pixels that the network looks beyond one
CENTROID_STRETCH = 1.25  # a 3×3 window cuts a peak's tails off, which pulls its centroid inwards


def detect(network: Network, overview: Refocused) -> Points:
    """The (x, y) of each busy spot in frame pixels, top to bottom."""
    height, width = overview.field.shape[:2]
    heat = np.full((height + 2, width + 2), -128, np.int8)  # a border that is never a peak
    for rows, top in _tiles(height):
        for columns, left in _tiles(width):
            (logits,) = network.run_quantised(network.quantise(overview.field[rows, columns])[None])
            tile = heat[1:-1, 1:-1][rows, columns]
            tile[top:, left:] = logits.steps[0, top:, left:, 0]
    return np.asarray(overview.origin_px + _peaks(replace(logits, steps=heat)) * overview.step_px)


def _tiles(size: int) -> list[tuple[slice, int]]:
    """Overlapping spans of one length, and how much of each start the one before knows better."""
    last = max(size - TILE, 0)
    starts = [*range(0, last, TILE - 2 * HALO), last]
    return [(slice(start, start + TILE), HALO if start else 0) for start in starts]


def _peaks(logits: Quantised) -> Points:
    """Each peak's centroid, to a fraction of a pixel, not counting the border."""
    heat, width = logits.steps.ravel(), logits.steps.shape[1]
    places = np.flatnonzero(heat > logits.step_under(THRESHOLD))
    dy, dx = np.divmod(np.arange(9), 3) - np.ones((2, 1), np.intp)
    for offset in dy * width + dx:  # of equal neighbours, as int8 gives, the first wins
        higher = np.greater if offset < 0 else np.greater_equal
        places = places[higher(heat[places], heat[places + offset])]
    rows, columns = np.divmod(places, width)
    weights = 1 / (1 + np.exp(-logits.real(heat[places[:, None] + dy * width + dx])))
    shift = weights @ np.stack([dx, dy], 1) / weights.sum(axis=1, keepdims=True)
    return np.asarray(np.stack([columns, rows], 1) - 1 + CENTROID_STRETCH * shift)
