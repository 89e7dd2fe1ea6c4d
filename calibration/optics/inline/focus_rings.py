"""How strongly the rings in an in-line hologram's spectrum speak for each distance.

Whatever the sample, its power spectrum is modulated by cos(2·z·(k - kz) + θ). Averaged round each
ring and plotted against k - kz, that is a sinusoid whose frequency is 2z. So the Fourier transform
of that profile has a peak at the sample's distance.
"""

import functools
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from calibration.frames.frame import FloatImage
from calibration.optics.inline.flat_field import Hologram
from calibration.optics.inline.focus_tiles import busiest_tiles, limited_binning, ramp
from calibration.optics.propagation import phase_lag_per_um, squared_frequencies

TILES = 4
TILE_UM, TILE_PX = 700.0, (256, 512)  # an LED's fringes fit twice across it; the limits of its side
LED_BAND_PER_UM = 0.26  # an LED leaves no finer fringes
FEWEST_RINGS = 2.0  # a slower modulation is taken for the sample's own spectrum
SAMPLES_PER_RING = 3.5  # of the profile, at the farthest distance
SAMPLES_PER_WIDTH = 16  # of the curve, across the narrowest peak that the band allows
INDEPENDENT_SHARE = 0.6  # of a tapered tile's frequencies
SMALL_FRAME, ABOVE_NOISE = 0.25, 1.5  # of a tile's area; the spread of log power that noise lacks
SIGNIFICANT = 4.5  # times the noise, which alone reaches about 3.5
FAR_PREFERENCE = 0.8  # a power of the distance; at 1, the harmonic at twice the distance could win
BEYOND = (1.05, 1.6)  # times a peak's distance: where the sample is, if the peak is a lens's spot
SPOTS, FEWEST_BARS = 16, 8  # the frequencies that a grating fills; its least periods in a tile

Values = NDArray[np.float64]


@dataclass(frozen=True)
class RingPeak:
    """`strength` is in units of the noise. `width` is at half height, over the distance.

    `rival` is the strongest and `beyond` the median of the curve farther off, over `strength`.
    """

    distance_um: float
    strength: float
    width: float
    rival: float
    beyond: float

    @property
    def sharpness(self) -> float:
        """Noise moves the peak by about the inverse of this, as a share of its distance."""
        return self.strength / self.width


@dataclass(frozen=True)
class FocusCurve:
    """The rings' `strength`, in units of its noise, at evenly spaced distances."""

    distances_um: Values
    strength: Values

    def peak(self, low_um: float = 0, high_um: float = math.inf) -> RingPeak | None:
        """The best significant peak in a range.

        A cell's outline has rings of its own, and as a lens it makes a bright spot in front of
        itself. Both pass for shorter distances, so the farther of two peaks is favoured.
        """
        z, strength = self.distances_um, self.strength
        neighbours = np.maximum(strength[:-2], strength[2:]).clip(SIGNIFICANT)
        tops = 1 + np.flatnonzero(strength[1:-1] >= neighbours)
        tops = tops[(z[tops] >= low_um) & (z[tops] <= high_um)]
        if not len(tops):
            return None
        best = tops[np.argmax(strength[tops] * z[tops] ** FAR_PREFERENCE)]
        share = strength / strength[best]
        weak = np.flatnonzero(np.r_[0, share[1:-1], 0] < 0.5)
        start, end = weak[np.searchsorted(weak, best) - 1 :][:2]
        first, last = np.searchsorted(z[:-1], np.multiply(BEYOND, z[best])).clip(end)
        beyond = share[first : last + 1]
        width = (z[end] - z[start]) / z[best]
        return RingPeak(
            *map(float, (z[best], strength[best], width, beyond.max(), np.median(beyond)))
        )


@dataclass(frozen=True)
class RingProfile:
    """The mean logarithm of the power round each ring, `step` rad/µm apart in k - kz.

    An LED's fringes end at ring `led_rings`. `noise` is the standard error of one ring's mean.
    `spot_share` is the share of the power that lies in a few spots, as a grating's does.
    """

    log_power: Values
    step: float
    led_rings: int
    noise: float
    spot_share: float

    def curve(self, whole_band: bool = False) -> FocusCurve:
        """The finest detail comes from the objects' edges, but only a laser records it."""
        rings = len(self.log_power) if whole_band else self.led_rings
        ripple = self.log_power[:rings].astype(np.float32)
        ripple = ripple - cv2.GaussianBlur(ripple[None], (0, 0), rings / (4 * FEWEST_RINGS))[0]
        weights = ramp(rings, rings // 25, rings // 3)
        length = fft.next_fast_len(SAMPLES_PER_WIDTH * rings, real=True)
        searched = np.arange(int(FEWEST_RINGS * length / rings), int(length / SAMPLES_PER_RING))
        strength = np.abs(fft.rfft(ripple * weights, length)[searched])
        strength /= np.linalg.norm(weights) * self.noise
        return FocusCurve(searched * np.pi / (length * self.step), strength)


def ring_profile(hologram: Hologram) -> RingProfile:
    """It reaches well past the stated distance: wide fringes are binned until they fit a tile."""
    wavelength_um = hologram.optics.wavelength_um
    reach_um = BEYOND[1] * (hologram.optics.distance_um or 0)
    side = int(np.clip(64 * math.ceil(TILE_UM / hologram.pitch_um / 64), *TILE_PX))
    # Beyond this, even the rings in the lower half of the band are finer than the spectrum's grid.
    farthest_um = 4 * side * hologram.pitch_um**2 / wavelength_um
    binning = limited_binning(hologram, math.ceil(math.sqrt(reach_um / farthest_um)))
    pitch_um, step = (
        hologram.pitch_um * binning,
        np.pi / (SAMPLES_PER_RING * farthest_um * binning**2),
    )

    tiles = busiest_tiles(hologram, side, binning, TILES)
    tiles -= tiles.mean(axis=(1, 2), keepdims=True)
    tiles *= np.outer(*(ramp(size, size // 8, size // 8) for size in tiles.shape[1:]))
    spectra = fft.rfft2(tiles, (side, side), workers=-1)
    bins, counts = _rings(side, pitch_um, wavelength_um, step)
    power = np.square(np.abs(spectra)).sum(axis=0)
    # The logarithm makes the modulation additive, and keeps a grating's spots from ruling a ring.
    sums, filled = np.bincount(bins, np.log(power.ravel() + 1e-30))[:-1], np.flatnonzero(counts)
    log_power = np.interp(np.arange(len(counts)), filled, sums[filled] / counts[filled])

    # The logarithm of a sum of n exponential powers has a variance of about 1/n + 0.6/n².
    frequencies = INDEPENDENT_SHARE * tiles[0].size / side**2 * counts.mean()
    noise = math.sqrt((1 + 0.6 / len(tiles)) / len(tiles) / frequencies)
    spread = np.ptp(np.percentile(log_power, (15, 85)))
    if tiles.size < SMALL_FRAME * side**2 and spread > ABOVE_NOISE:
        noise /= 2  # a frame this small holds one object, whose spectrum has no speckle
    led_band = np.array(max(LED_BAND_PER_UM, 0.25 / pitch_um) ** 2)  # half the sensor's at least
    led_rings = min(int(phase_lag_per_um(led_band, wavelength_um) / step), len(counts))
    return RingProfile(log_power, step, led_rings, noise, _spot_share(power))


def _spot_share(power: FloatImage) -> float:
    """What the strongest frequencies hold over the next strongest. It overwrites `power`."""
    total = float(power.sum()) + 1e-30
    power[:FEWEST_BARS, :FEWEST_BARS] = power[1 - FEWEST_BARS :, :FEWEST_BARS] = 0
    strongest = np.sort(np.partition(power, -2 * SPOTS, axis=None)[-2 * SPOTS :])
    return float(strongest[SPOTS:].sum() - strongest[:SPOTS].sum()) / total


@functools.lru_cache(maxsize=4)
def _rings(
    side: int, pitch_um: float, wavelength_um: float, step: float
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each frequency's ring, `step` apart in k - kz, and the rings' sizes."""
    frequency2 = squared_frequencies((side, side), pitch_um, real=True)
    finest = np.array(min(0.5 / pitch_um, 0.9 / wavelength_um) ** 2)
    rings = int(phase_lag_per_um(finest, wavelength_um) / step)
    bins = np.minimum(phase_lag_per_um(frequency2, wavelength_um) / step, rings).astype(np.intp)
    bins[0], bins[:, 0] = rings, rings  # the axes hold the sensor's row and column noise
    return bins.ravel(), np.bincount(bins.ravel())[:-1]
