"""Focus: the plane where a transparent sample leaves the least mark on the amplitude."""

import cv2
import numpy as np
from scipy import fft

from calibration.frames.frame import Field, FloatImage
from calibration.optics.propagation import phase_lag_per_um, phasor, propagate, squared_frequencies

TILE_PX = 160  # holds a dozen red cells, and keeps the search to a few milliseconds
BAND = 0.6  # of the tile's spectrum; the wave is oversampled, so the rest is nearly empty
DEPTH_OF_FIELD = 8  # times pitch² / λ, for a wave that fills its band
STEPS = (1.5, 3.5, 6, 9, 13, 18, 25, 34, 46, 62, 84, 112)  # in depths of field
NEAR_STEPS = 3  # tried first, on each side
DEEP_VALLEY = 0.7  # of the contrast at both ends of those: no farther plane is then tried
FINE_STEPS = 7  # between the neighbours of the best step
SHORT_MOVE, LONG_MOVE = 5.0, 14.0  # in depths of field
CLEAR_GAIN, LONG_GAIN = 0.27, 0.07  # falls in contrast that chance gives no sharp frame
# The total variation after a move over that before: the most after a clear gain, and otherwise.
MOST_VARIATION, MOST_DOUBTFUL_VARIATION = 1.2, 0.99
MARGIN_PX, MARGIN_PER_PX = (8, 64), 0.3  # light spreads sideways by that share of a move
BLOCK_PX = 8  # about a red cell's radius


def find_defocus(wave: Field, pitch_um: float, wavelength_um: float) -> float:
    """How far to propagate a flattened wave; zero unless that is clearly sharper."""
    spectrum = fft.fftshift(fft.fft2(_busiest_tile(wave)))
    frequency2 = fft.fftshift(squared_frequencies(spectrum.shape, pitch_um))
    band = tuple(
        slice(size // 2 - int(size * BAND / 2), size // 2 + int(size * BAND / 2))
        for size in spectrum.shape
    )
    spectrum, lag = spectrum[band], phase_lag_per_um(frequency2[band], wavelength_um)

    def moved(distances_um: FloatImage) -> Field:
        waves = spectrum * phasor(lag * -distances_um.astype(np.float32)[:, None, None])
        return np.asarray(fft.ifft2(waves, overwrite_x=True))

    depth_um = DEPTH_OF_FIELD * pitch_um**2 / wavelength_um
    distances_um = depth_um * np.array([*(-step for step in STEPS[::-1]), 0, *STEPS])
    near = np.abs(np.arange(len(distances_um)) - len(STEPS)) <= NEAR_STEPS
    scores = np.full(len(distances_um), np.inf, np.float32)
    scores[near] = _contrast(moved(distances_um[near]))
    if scores.min() > DEEP_VALLEY * scores[near][[0, -1]].min():
        scores[~near] = _contrast(moved(distances_um[~near]))
    best, unmoved = int(np.argmin(scores)), scores[len(STEPS)]
    if best in (0, len(scores) - 1):  # a minimum at the end of the range is none
        return 0.0
    if best == len(STEPS):  # most frames are sharp, and are spared half of the search
        return 0.0
    distances_um = np.linspace(distances_um[best - 1], distances_um[best + 1], FINE_STEPS + 2)[1:-1]
    scores = _contrast(moved(distances_um))
    distance_um = _vertex(distances_um, scores)
    gain = 1 - scores.min() / unmoved
    # Cells lie at slightly different depths, so a short move must earn more than a long one.
    if abs(distance_um) <= SHORT_MOVE * depth_um and gain < CLEAR_GAIN:
        return 0.0
    # Steep cells, absorbing samples and field stops have least contrast out of focus, where they
    # vary more from pixel to pixel. So a small gain counts only if that measure agrees.
    before, after = _total_variation(moved(np.array([0, distance_um])))
    clear = gain >= (LONG_GAIN if abs(distance_um) > LONG_MOVE * depth_um else CLEAR_GAIN)
    return (
        distance_um
        if after < (MOST_VARIATION if clear else MOST_DOUBTFUL_VARIATION) * before
        else 0.0
    )


def _contrast(waves: Field) -> FloatImage:
    """The amplitude's spread over its mean, blurred against speckle and sharp cells' dark rims."""
    moments = np.array([cv2.meanStdDev(cv2.blur(a, (3, 3))) for a in np.abs(waves)])
    return np.asarray(moments[:, 1, 0, 0] / moments[:, 0, 0, 0], np.float32)


def _total_variation(waves: Field) -> FloatImage:
    """The mean step between neighbours, of amplitude and phase together."""
    corner = waves[:, 2::2, 2::2]  # an even step, since the spectrum is not centred
    down, right = np.abs(corner - waves[:, :-2:2, 2::2]), np.abs(corner - waves[:, 2::2, :-2:2])
    return np.asarray(np.sqrt(down * down + right * right).mean(axis=(1, 2)), np.float32)


def _vertex(distances_um: FloatImage, scores: FloatImage) -> float:
    """The minimum, between evenly spaced samples."""
    best = min(max(int(np.argmin(scores)), 1), len(scores) - 2)
    before, least, after = (scores[best - 1 : best + 2].astype(float) ** 2).tolist()
    shift = np.clip((before - after) / (2 * max(before - 2 * least + after, 1e-12)), -1, 1)
    return float(distances_um[best] + shift * (distances_um[1] - distances_um[0]))


def refocus(wave: Field, pitch_um: float, wavelength_um: float, distance_um: float) -> Field:
    margin = min(int(MARGIN_PX[0] + MARGIN_PER_PX * abs(distance_um) / pitch_um), MARGIN_PX[1])
    padding = [(margin, fft.next_fast_len(n + 2 * margin) - n - margin) for n in wave.shape]
    moved = propagate(np.pad(wave, padding, mode="reflect"), pitch_um, wavelength_um, distance_um)
    return np.ascontiguousarray(moved[margin:, margin:][: wave.shape[0], : wave.shape[1]])


def _busiest_tile(wave: Field) -> Field:
    """Where the wave changes most over a cell's width."""
    height, width = (min(size, TILE_PX) for size in wave.shape)
    sparse = wave[::BLOCK_PX, ::BLOCK_PX]
    change = np.abs(sparse[1:, 1:] - sparse[:-1, :-1]) ** 2
    rows, columns = max(1, height // BLOCK_PX - 1), max(1, width // BLOCK_PX - 1)
    sums = cv2.blur(change, (columns, rows), anchor=(0, 0))
    sums = sums[
        : (wave.shape[0] - height) // BLOCK_PX + 1, : (wave.shape[1] - width) // BLOCK_PX + 1
    ]
    top, left = (BLOCK_PX * int(index) for index in np.unravel_index(np.argmax(sums), sums.shape))
    return wave[top : top + height, left : left + width]
