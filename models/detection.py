"""Where the objects are: peaks of the int8 detector's heat map over the refocused overview."""

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.frame import Image
from calibration.refocus import Overview
from models.runner import Network

THRESHOLD = -2.0  # a logit; generous, because the classifier rejects what is not there
BAND_PIXELS = 1_500_000  # of the overview at a time, which bounds the network's memory
HALO = 8  # rows that the network looks beyond a pixel

Points = NDArray[np.float64]


def detect(network: Network, overview: Overview) -> Points:
    """The (x, y) of each candidate in frame pixels, top to bottom."""
    height, width = overview.field.shape[:2]
    rows = max(2, BAND_PIXELS // width // 2 * 2)
    found = []
    for top in range(0, height, rows):
        start = max(top - HALO, 0)
        (heat,) = network.run(overview.field[None, start : top + rows + HALO])
        peaks, centres = _peaks(heat[0, :, :, 0])
        found.append(centres[(peaks >= top - start) & (peaks < top - start + rows)] + (0, start))
    return np.asarray(overview.origin_px + np.concatenate(found) * overview.step_px)


def _peaks(logits: Image) -> tuple[NDArray[np.intp], Points]:
    """Each peak's row, and its centroid to a fraction of a pixel."""
    heat = cv2.copyMakeBorder(logits, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(-30.0,))
    rows, columns = np.divmod(np.flatnonzero(heat > THRESHOLD), heat.shape[1])
    dy, dx = np.divmod(np.arange(9), 3) - np.ones((2, 1), np.intp)
    around = heat[rows[:, None] + dy, columns[:, None] + dx]
    top = around.argmax(axis=1) == 4  # of equal neighbours, as int8 gives, the first wins
    weights = 1 / (1 + np.exp(-around[top]))
    shift = weights @ np.stack([dx, dy], 1) / weights.sum(axis=1, keepdims=True)
    # A 3×3 window cuts the peak's tails off, which pulls its centroid towards the middle.
    return rows[top] - 1, np.stack([columns[top], rows[top]], 1) - 1 + 1.25 * shift
