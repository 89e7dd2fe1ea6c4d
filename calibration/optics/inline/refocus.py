"""Back-propagation to the fixed scales that the networks see, whatever the instrument.

Every view is one linear filter, with real and imaginary parts as the last axis. At these small
angles k - kz is a sum of a term in fx and one in fy, so each axis is filtered on its own.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from calibration.frames.frame import Field, FloatImage
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.propagation import phase_lag_per_um, phasor

OVERVIEW_UM = 8.0
PATCH_PX = 32
PATCH_UM = 5 / 3
WIDEST_FRINGE_UM = 190.0  # an LED's fringes fade beyond this radius
TAPER_UM = 15.0  # a window fades out over this rim, so that its edge does not ring
WINDOW_PIXELS = 400_000  # refocused at a time, so that the work stays in the cache


@dataclass(frozen=True)
class Band:
    """The spatial frequencies that a view keeps along each axis.

    They end at `finest_per_um`, or at `finest_per_px` of the sensor if that is coarser, and fade
    out over the last share `fade` of that range.
    """

    finest_per_um: float
    finest_per_px: float
    fade: float

    def finest(self, pitch_um: float) -> float:
        return min(self.finest_per_um, self.finest_per_px / pitch_um)


@dataclass(frozen=True)
class Grid:
    """A square of `side_px` pixels of `pitch_um`, to which a window of a hologram is refocused."""

    side_px: int
    pitch_um: float
    band: Band


OVERVIEW_BAND = Band(0.5 / OVERVIEW_UM, math.inf, 0.25)
# A little past Nyquist: the aliases of a lone object's fringes refocus outside its patch.
PATCH = Grid(PATCH_PX, PATCH_UM, Band(0.24, 0.65, 0.25))


@dataclass(frozen=True)
class Refocused:
    """A refocused view of a frame. Its pixel (x, y) is origin + step · (x, y) of the frame."""

    field: FloatImage
    origin_px: NDArray[np.float64]
    step_px: NDArray[np.float64]


def refocus_overview(hologram: Hologram, distance_um: float, workers: int = 1) -> Refocused:
    """The whole frame at about `OVERVIEW_UM`; both sides are even."""
    wavelength_um, coarse_um = hologram.optics.wavelength_um, hologram.pitch_um * hologram.binning
    guard = math.ceil(wavelength_um * distance_um / (2 * OVERVIEW_UM) / coarse_um) + 2
    padded = [fft.next_fast_len(size + guard, real=True) for size in hologram.coarse.shape]
    rows, columns = (nearest_fast_length(size * coarse_um / OVERVIEW_UM) for size in padded)
    down, across = (
        back_filter(
            fft.fftfreq(size, whole * coarse_um / size),
            wavelength_um,
            distance_um,
            OVERVIEW_BAND.finest_per_um,
            OVERVIEW_BAND.fade,
        )
        for size, whole in zip((rows, columns), padded, strict=True)
    )
    field = filtered(hologram.coarse, padded, down, across, workers)
    step_px = np.array([padded[1] / columns, padded[0] / rows]) * hologram.binning
    width, height = (2 * np.ceil(hologram.shape[::-1] / step_px / 2)).astype(int)
    return Refocused(field[:height, :width], np.full(2, (hologram.binning - 1) / 2), step_px)


def refocus_patches(
    hologram: Hologram, centres_px: NDArray[np.floating], distance_um: float, grid: Grid = PATCH
) -> FloatImage:
    """One square of `grid` round the pixel nearest to each (x, y), as (n, side, side, 2).

    Refocusing, resampling and cropping a window W are together A·W·Aᵀ, for one small matrix A.
    """
    matrix = _patch_matrix(hologram.pitch_um, hologram.optics.wavelength_um, distance_um, grid)
    side = matrix.shape[1]
    # Viewed as complex, the product of a real window with this is W·Aᵀ at half the cost.
    interleaved = np.ascontiguousarray(matrix.T).view(np.float32)
    corners = np.rint(centres_px).astype(np.intp).reshape(-1, 2) - side // 2
    patches = np.empty((len(corners), grid.side_px, grid.side_px), np.complex64)
    batch = max(1, WINDOW_PIXELS // side**2)
    for index, windows in enumerate(hologram.window_batches(corners, side, batch)):
        start = index * batch
        patches[start : start + batch] = matrix @ (windows @ interleaved).view(np.complex64)
    return patches[..., None].view(np.float32)


def filtered(
    image: FloatImage, padded: Sequence[int], down: Field, across: Field, workers: int = 1
) -> FloatImage:
    """The zero-padded image through a filter for each axis, resampled to the filters' lengths."""
    rows, columns = len(down), len(across)
    kept = min(columns, padded[1]) // 2
    half = min(rows, padded[0]) // 2
    low = fft.rfft(image, padded[1], norm="forward", workers=workers)[:, :kept]
    low = fft.fft(low, padded[0], axis=0, norm="forward", overwrite_x=True, workers=workers)

    # A real image's spectrum at -f is the conjugate of that at f.
    spectrum = np.zeros((rows, columns), np.complex64)
    spectrum[:half, :kept], spectrum[1 - half :, :kept] = low[:half], low[1 - half :]
    np.conjugate(spectrum[0, kept - 1 : 0 : -1], out=spectrum[0, 1 - kept :])
    np.conjugate(spectrum[:0:-1, kept - 1 : 0 : -1], out=spectrum[1:, 1 - kept :])
    spectrum *= down[:, None]
    spectrum *= across
    parts = spectrum[..., None].view(np.float32)
    return np.asarray(cv2.idft(parts, parts))  # twice as fast as SciPy's


@functools.lru_cache(maxsize=4)
def _patch_matrix(pitch_um: float, wavelength_um: float, distance_um: float, grid: Grid) -> Field:
    finest = grid.band.finest(pitch_um)
    # The finest tenth of the band is nearly faded out, so the window need not hold its fringes.
    fringes_um = min(0.9 * wavelength_um * distance_um * finest, WIDEST_FRINGE_UM)
    reach = math.ceil((fringes_um + grid.side_px * grid.pitch_um / 2) / pitch_um)
    window_um = np.arange(-reach, reach + 1) * pitch_um
    patch_um = (np.arange(grid.side_px) - (grid.side_px - 1) / 2) * grid.pitch_um
    spacing = 1 / (2 * (window_um[-1] + wavelength_um * distance_um * finest + patch_um[-1]))
    frequencies = np.arange(-int(finest / spacing), int(finest / spacing) + 1) * spacing
    synthesis = phasor(2 * np.pi * np.outer(patch_um, frequencies))
    synthesis *= back_filter(frequencies, wavelength_um, distance_um, finest, grid.band.fade)
    analysis = phasor((-2 * np.pi * np.outer(frequencies, window_um)).astype(np.float32))
    taper = np.minimum((window_um[-1] + pitch_um - np.abs(window_um)) / TAPER_UM, 1)
    return np.asarray(synthesis @ analysis * (taper * pitch_um * spacing), np.complex64)


def back_filter(
    frequencies: NDArray[np.floating],
    wavelength_um: float,
    distance_um: float,
    finest: float,
    fade: float,
) -> Field:
    """One axis of the back-propagator, faded out over the last share `fade` of the band."""
    weights = np.clip((1 - np.abs(frequencies) / finest) / fade, 0, 1).astype(np.float32)
    lag = distance_um * phase_lag_per_um(frequencies**2, wavelength_um)
    return np.asarray(phasor(lag) * weights)


def nearest_fast_length(size: float) -> int:
    """The nearest even length that is quick to transform, which is within a few per cent."""
    above = fft.next_fast_len(math.ceil(size / 2), real=True)
    below = next(n for n in range(max(int(size / 2), 1), 0, -1) if fft.next_fast_len(n, True) == n)
    return int(2 * min(above, below, key=lambda half: abs(2 * half - size)))
