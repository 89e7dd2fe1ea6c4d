"""A whole in-line hologram refocused at about its own pitch, tile by tile, without its twin image.

With P for the propagator, a hologram's contrast is P·s + conj(P·s), so refocusing it gives
s + P⁻²·conj(s): each object and, spread round it, its twin. In a crowd the twins are most of the
noise. Dark objects are taken as a first estimate of s, and their twins are subtracted.
"""

import functools
import itertools
import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft

from calibration.frames.frame import Field
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.refocus import WIDEST_FRINGE_UM
from calibration.optics.inline.twin_image import twin_of
from calibration.optics.propagation import phase_lag_per_um, phasor

FINEST_PITCH_UM = 2.2  # a finer sensor's spectrum is cropped to this
CORE_PX = 800  # the longest side of a tile's own part; its arrays then stay in the cache
LEAST_GUARD_UM = 30.0  # leaves room to cut a patch round an object on the tile's edge
# A pixel belongs to an object where it refocuses darker than the first of these plus the second
# times the hologram's rms contrast, which the twins follow.
DARK_THRESHOLD = (0.25, 0.7)
SUPPORT_BLUR_UM = 2.2  # spreads those pixels over the object's flanks
SUPPORT_GAIN = 3.0


@dataclass(frozen=True)
class Tile:
    """A part of the frame, and the `shape` of its window, which starts `guard` pixels earlier."""

    rows: slice
    columns: slice
    guard: int
    shape: tuple[int, int]


@dataclass(frozen=True)
class RefocusedTile:
    """The scattered field. Its pixel (x, y) is `origin_px + step_px · (x, y)` of the frame.

    `rms` is that of the hologram's contrast in the tile.
    """

    field: Field
    origin_px: tuple[int, int]
    step_px: tuple[float, float]
    rms: float


def fringe_radius_um(pitch_um: float, wavelength_um: float, distance_um: float) -> float:
    """How far from an object lie the finest fringes that the refocused field is made from."""
    return min(wavelength_um * distance_um / (2 * max(pitch_um, FINEST_PITCH_UM)), WIDEST_FRINGE_UM)


def plan_tiles(shape: tuple[int, int], pitch_um: float, fringes_um: float) -> list[Tile]:
    """Tiles of one window shape that cover the frame, row by row."""
    guard = math.ceil(max(fringes_um, LEAST_GUARD_UM) / pitch_um)
    longest = CORE_PX * max(1, FINEST_PITCH_UM / pitch_um)
    spans, window = [], []
    for size in shape:
        core = math.ceil(size / math.ceil(size / longest))
        spans.append([slice(start, min(start + core, size)) for start in range(0, size, core)])
        window.append(_even_fast_length(core + 2 * guard))
    cores = itertools.product(*spans)
    return [Tile(rows, columns, guard, (window[0], window[1])) for rows, columns in cores]


def refocus_tile(hologram: Hologram, tile: Tile, distance_um: float) -> RefocusedTile:
    pitch_um, wavelength_um = hologram.pitch_um, hologram.optics.wavelength_um
    top, left = tile.rows.start - tile.guard, tile.columns.start - tile.guard
    window = hologram.region(left, top, tile.shape)
    core = window[tile.guard : tile.rows.stop - top, tile.guard : tile.columns.stop - left]
    rms = cv2.norm(core) / math.sqrt(core.size)

    spectrum = _cropped(_complex(cv2.dft(window, flags=cv2.DFT_COMPLEX_OUTPUT)), pitch_um)
    step_y, step_x = np.divide(tile.shape, spectrum.shape).tolist()
    back, twice = _back_filters(spectrum.shape, tile.shape, pitch_um, wavelength_um, distance_um)
    spectrum *= back
    parts = spectrum[..., None].view(np.float32)
    field = _complex(cv2.idft(parts, parts))

    dark = (field.real < -DARK_THRESHOLD[0] - DARK_THRESHOLD[1] * rms).view(np.uint8)
    blur = cv2.getGaussianKernel(5, SUPPORT_BLUR_UM / (step_x * pitch_um), cv2.CV_32F)
    support = cv2.sepFilter2D(dark, cv2.CV_32F, blur * SUPPORT_GAIN, blur)
    cv2.min(support, 1.0, support)  # type: ignore[call-overload]
    field -= _complex(twin_of((field * support)[..., None].view(np.float32), twice))
    return RefocusedTile(field, (left, top), (step_x, step_y), rms)


def _cropped(spectrum: Field, pitch_um: float) -> Field:
    if pitch_um >= FINEST_PITCH_UM:
        return spectrum
    halves = (
        min(_even_fast_length(size * pitch_um / FINEST_PITCH_UM), size) // 2
        for size in spectrum.shape
    )
    return spectrum[np.ix_(*(np.r_[:half, -half:0] for half in halves))]


@functools.lru_cache(maxsize=1)
def _back_filters(
    shape: tuple[int, int],
    window: tuple[int, int],
    pitch_um: float,
    wavelength_um: float,
    distance_um: float,
) -> tuple[Field, Field]:
    """P⁻¹, scaled for its unnormalised transforms, and P². At these angles P is separable."""
    down, across = (
        phasor(
            distance_um
            * phase_lag_per_um(fft.fftfreq(size, whole * pitch_um / size) ** 2, wavelength_um)
        )
        for size, whole in zip(shape, window, strict=True)
    )
    return np.outer(down / math.prod(window), across), np.outer(down**-2, across**-2)


def _complex(parts: np.ndarray) -> Field:
    return parts.view(np.complex64)[..., 0]


def _even_fast_length(size: float) -> int:
    return int(2 * fft.next_fast_len(math.ceil(size / 2), real=True))
