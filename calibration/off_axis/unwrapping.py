"""Phase unwrapping by least squares, and the repair of steep cells that come out 2π low."""

import cv2
import numpy as np
from scipy import fft

from calibration.frame import Image

TURN = np.float32(2 * np.pi)
SUNKEN_RAD = -1.3  # deeper than any halo
CLIFF_RAD = 0.55  # from pixel to pixel
CRATER_RAD, CRATER_WALL_RAD = 0.5, 2.0


def wrap(phase: Image) -> Image:
    return np.asarray(phase - TURN * np.rint(phase / TURN))


def unwrap(wrapped: Image) -> Image:
    """Add to each pixel the whole turns that bring it nearest to the least-squares surface.

    The surface solves Poisson's equation for the wrapped differences (Ghiglia and Romero).
    """
    height, width = wrapped.shape
    extra = [fft.next_fast_len(size, real=True) - size for size in wrapped.shape]
    padded = np.pad(wrapped, [(0, size) for size in extra], mode="edge")
    down, right = wrap(np.diff(padded, axis=0)), wrap(np.diff(padded, axis=1))
    divergence = np.zeros_like(padded)
    divergence[:-1] += down
    divergence[1:] -= down
    divergence[:, :-1] += right
    divergence[:, 1:] -= right
    rows, columns = (
        (-4 * np.sin(np.pi / 2 * np.arange(size) / size) ** 2).astype(np.float32)
        for size in padded.shape
    )
    eigenvalues = rows[:, None] + columns
    eigenvalues[0, 0] = 1
    spectrum = fft.dctn(divergence, overwrite_x=True)
    spectrum /= eigenvalues
    gap = fft.idctn(spectrum, overwrite_x=True)[:height, :width] - wrapped
    gap -= np.float32(np.angle(np.exp(1j * gap[::8, ::8]).sum()))  # the surface's free constant
    return np.asarray(wrapped + TURN * np.rint(gap / TURN), np.float32)


def raise_sunken(phase: Image) -> Image:
    """Lift by whole turns what lies far below a level background and is bounded by a cliff.

    Where a cell's wall rises by over π within the resolution, the wave passes the wrong way round
    zero and the cell unwraps as a pit. A true hollow slopes gently, and stays.
    """
    lifted = _lift(phase, SUNKEN_RAD, CLIFF_RAD)
    return phase if lifted is phase else _lift(lifted, SUNKEN_RAD, CLIFF_RAD)


def fill_craters(phase: Image) -> Image:
    """Lift the top of a cell that is nearly a whole turn high, once its wall has been lifted."""
    return _lift(phase, CRATER_RAD, CRATER_WALL_RAD)


def _lift(phase: Image, below_rad: float, cliff_rad: float) -> Image:
    """Add a turn to each region under `below_rad` whose shore is mostly steeper than the cliff."""
    sunken = (phase < below_rad).view(np.uint8)
    if not sunken.any():
        return phase
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    shore = np.flatnonzero(sunken > cv2.erode(sunken, cross))
    steps = cv2.morphologyEx(phase, cv2.MORPH_GRADIENT, cross).ravel()[shore] / 2
    count, pits = cv2.connectedComponents(sunken, connectivity=4)
    steep = np.bincount(pits.ravel()[shore], np.sign(steps - cliff_rad), count) > 0
    if not steep.any():
        return phase
    return np.asarray(phase + (TURN * steep).astype(np.float32)[np.asarray(pits, np.int32)])
