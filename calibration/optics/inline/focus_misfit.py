"""How badly an object in each plane explains an in-line hologram.

A real object is compact, and passes no more light than falls on it. A few rounds of phase retrieval
under those two rules reproduce the hologram only from the object's own plane. Measures of sharpness
fail here: they choose the bright spot that a bead or a cell, as a lens, makes in front of itself.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from calibration.frames.frame import FloatImage
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.focus_tiles import busiest_tiles, limited_binning
from calibration.optics.inline.phase_retrieval import (
    CROWDED_PERCENTILE,
    MOMENTUM,
    OVERSHOOT,
    extrapolate,
    impose_amplitude,
    soft_threshold,
)
from calibration.optics.propagation import phase_lag_per_um, phasor, squared_frequencies

STEP = 0.08  # between planes, in the logarithm of the distance; the narrowest valley spans two
PLANES = 10  # from 0.70 to 1.43 times the middle distance
ROUNDS = 8
THRESHOLD = 0.35  # of the strongest object; what is weaker counts as empty
DEEP = 1.35  # a valley whose misfit rises by this factor on both sides ends the search
SHADING_PX = 24  # σ of the blur that is taken for uneven light

Planes = list[int]


@dataclass(frozen=True)
class Tile:
    """A square of `side` pixels, padded to `padded`. It is binned until λz is `fresnel_px2`."""

    side: int
    padded: int
    fresnel_px2: float


ONE_CELL, MANY_CELLS = Tile(56, 64, 50), Tile(104, 128, 80)


@dataclass(frozen=True)
class Valley:
    """`depth` is the factor by which the misfit rises, on the side where it rises less."""

    distance_um: float
    depth: float


def misfit_valley(
    hologram: Hologram, middle_um: float, tile: Tile, count: int = 1, guess_um: float | None = None
) -> Valley:
    """The best of the planes round `middle_um`. Its depth is 1 if it is the first or the last.

    With a guess, planes are tried outwards from it, and only until the valley is `DEEP`.
    """
    wavelength_um = hologram.optics.wavelength_um
    fresnel_px2 = wavelength_um * middle_um / hologram.pitch_um**2
    binning = limited_binning(hologram, round(math.sqrt(fresnel_px2 / tile.fresnel_px2)))
    lights = 1 + busiest_tiles(hologram, tile.side, binning, count)
    shape = tuple(fft.next_fast_len(size + tile.padded - tile.side) for size in lights.shape[1:])
    lag = phase_lag_per_um(squared_frequencies(shape, hologram.pitch_um * binning), wavelength_um)
    distances_um = middle_um * np.exp(STEP * (np.arange(PLANES) - (PLANES - 1) / 2))
    lags = lag * distances_um.astype(np.float32)[:, None, None]
    retrievals = [
        _Retrieval(np.sqrt(light / _shading(light)), lags[PLANES // 2]) for light in lights
    ]

    def log_misfits(planes: Planes) -> FloatImage:
        misfits = [retrieval.misfits(lags[planes]) for retrieval in retrievals]
        return np.asarray(np.log(np.add(misfits, 1e-12)).mean(axis=0))

    if guess_um is None:
        return _valley(distances_um, log_misfits(list(range(PLANES))))
    logarithms = _descend(log_misfits, int(np.abs(distances_um - guess_um).argmin()))
    tried = ~np.isnan(logarithms)
    return _valley(distances_um[tried], logarithms[tried])


def _descend(log_misfits: Callable[[Planes], FloatImage], guess: int) -> FloatImage:
    """Widens a run of planes until both ends stand high above its best. The rest stay NaN."""
    logarithms = np.full(PLANES, np.nan, np.float32)
    first, last = max(guess - 1, 0), min(guess + 2, PLANES - 1)  # guesses tend to fall short
    planes = list(range(first, last + 1))
    while planes:
        logarithms[planes] = log_misfits(planes)
        high, planes = np.nanmin(logarithms) + math.log(DEEP), []
        if first > 0 and logarithms[first] < high:
            planes.append(first := first - 1)
        if last < PLANES - 1 and logarithms[last] < high:
            planes.append(last := last + 1)
    return logarithms


def _shading(light: FloatImage) -> FloatImage:
    coarse = cv2.resize(light, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    smooth = cv2.resize(cv2.GaussianBlur(coarse, (0, 0), SHADING_PX / 4), light.shape[::-1])
    return np.asarray(np.maximum(smooth, 1e-3), np.float32)


class _Retrieval:
    """One tile's amplitude, with the threshold that is set in one plane and holds for all."""

    def __init__(self, amplitude: FloatImage, lags: FloatImage) -> None:
        self._amplitude = amplitude
        self._spectrum = fft.fft2(amplitude - 1, lags.shape)
        strength = np.abs(fft.ifft2(self._spectrum * phasor(lags)))
        self._threshold = THRESHOLD * float(np.percentile(strength, CROWDED_PERCENTILE))

    def misfits(self, lags: FloatImage) -> FloatImage:
        """For each plane's phase lags, the mean squared error of the amplitude at the sensor."""
        amplitude, backward = self._amplitude, phasor(lags)
        forward = backward.conj()
        measured = np.s_[:, : amplitude.shape[0], : amplitude.shape[1]]
        scattered = fft.ifft2(self._spectrum * backward, overwrite_x=True)
        previous = scattered.copy()
        for turn in range(ROUNDS):
            soft_threshold(scattered, self._threshold, blur_px=1)
            scattered += 1
            scattered *= 1 / np.maximum(np.abs(scattered), 1)  # no object amplifies light
            scattered -= 1
            spectrum = fft.fft2(
                extrapolate(scattered, previous, MOMENTUM * (turn > 0)), overwrite_x=True
            )
            previous = scattered
            spectrum *= forward
            at_sensor = fft.ifft2(spectrum, overwrite_x=True)
            if turn < ROUNDS - 1:
                impose_amplitude(at_sensor[measured], amplitude, OVERSHOOT)
                spectrum = fft.fft2(at_sensor, overwrite_x=True)
                spectrum *= backward
                scattered = fft.ifft2(spectrum, overwrite_x=True)
        return np.asarray(np.square(np.abs(1 + at_sensor[measured]) - amplitude).mean(axis=(1, 2)))


def _valley(distances_um: NDArray[np.float64], logarithms: FloatImage) -> Valley:
    """A second valley, as a grating's self-images make, ends the rise on its side."""
    best = int(np.argmin(logarithms))
    if best in (0, len(logarithms) - 1):
        return Valley(float(distances_um[best]), 1)
    rises = []
    for side in (logarithms[best::-1], logarithms[best:]):
        falls = np.flatnonzero(np.diff(side) < 0)
        rises.append(side[falls[0] if len(falls) else -1 :].min() - side[0])
    before, least, after = logarithms[best - 1 : best + 2].tolist()
    shift = (before - after) / (2 * max(before - 2 * least + after, 1e-9))
    return Valley(float(distances_um[best]) * math.exp(STEP * shift), math.exp(min(rises)))
