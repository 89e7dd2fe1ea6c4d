"""Find the carrier of an off-axis hologram, and cut the sample's wave out of its spectrum."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft

from calibration.errors import InvalidFrame
from calibration.frame import Counts, Field, Image
from calibration.optics import Optics
from calibration.propagation import phasor

OVERSAMPLING = 1.38  # of the band: a steep wall must span pixels to be unwrapped
LOWEST_CARRIER = 0.025  # cycles per pixel
NYQUIST_GUARD = 0.06
LEAST_PROMINENCE = 25
FADE_PX = 24
LEAST_VISIBILITY = 0.004


@dataclass(frozen=True)
class Sideband:
    """Centre and radius in cycles per pixel. Its twin at (-x, -y) holds the conjugate wave."""

    x: float
    y: float
    radius: float
    visibility: float

    @property
    def step_px(self) -> float:
        """How many pixels of the frame one pixel of the wave spans."""
        return 1 / (2 * self.radius * OVERSAMPLING)


def find_sideband(counts: Counts, optics: Optics) -> Sideband:
    return demodulate(counts, optics)[1]


def demodulate(
    counts: Counts, optics: Optics, sideband: Sideband | None = None
) -> tuple[Field, Sideband]:
    """The wave on a coarser grid, whose pixel j is centred on (j + 0.5)·step - 0.5 of the frame."""
    mean = float(counts.mean(dtype=np.float32))
    shape = [_padded(size) for size in counts.shape]
    padded = np.zeros(shape, np.float32)
    np.subtract(counts, np.float32(mean), out=padded[: counts.shape[0], : counts.shape[1]])
    _fade_edges(padded[: counts.shape[0], : counts.shape[1]])
    spectrum = fft.rfft2(padded, overwrite_x=True)
    sideband = sideband or _locate(spectrum, abs(mean) * math.sqrt(counts.size), optics)
    return _cut(spectrum, sideband, counts.shape), sideband


def _padded(size: int) -> int:
    """An even, fast length, with a gap that keeps opposite edges from bleeding into each other."""
    return int(16 * fft.next_fast_len(math.ceil((size + 12) / 16), real=True))


def _fade_edges(image: Image) -> None:
    """Take the local brightness out of the rim: as a step, it would leak into every sideband."""
    fade = (np.cos(np.linspace(0, np.pi / 2, FADE_PX, dtype=np.float32)) ** 2)[:, None]
    for side in (image, image[::-1], image.T, image.T[::-1]):
        rim = side[:FADE_PX]
        rim -= fade[: len(rim)] * cv2.blur(rim.mean(axis=0, keepdims=True), (31, 1))


def _locate(spectrum: Field, zero_order: float, optics: Optics) -> Sideband:
    """The strongest patch of the spectrum that stands clear of the zero order's round skirt."""
    shape = min(spectrum.shape[0] // 2, 160), min(spectrum.shape[1] // 2, 80)
    power = np.abs(spectrum[:, :-1])
    power = cv2.resize(np.square(power, out=power), shape[::-1], interpolation=cv2.INTER_AREA)
    power = fft.fftshift(power, axes=0)
    power = np.hstack([power[::-1, ::-1], power])
    y, x = ((np.arange(size, dtype=np.float32) + 0.5) / size - 0.5 for size in power.shape)
    y = y[:, None]
    radius = np.sqrt(x * x + y * y)
    rings = (radius * min(power.shape)).astype(int)
    # Each ring's median, from one sort: the ring's number leads the key and the power follows.
    keys = np.sort(100.0 * rings + np.log1p(power), axis=None)
    sizes = np.bincount(rings.ravel())
    skirt = np.expm1(keys[np.cumsum(sizes) - sizes // 2 - 1] % 100).astype(np.float32)[rings]

    smooth = cv2.GaussianBlur(power, (5, 5), 1.2, borderType=cv2.BORDER_REFLECT)
    # Pixel patterns (colour mosaics, odd and even rows) lie where a wave is its own twin.
    usable = (radius > LOWEST_CARRIER) & ((_twin_distance(x, y) > NYQUIST_GUARD) | (radius < 0.1))
    usable &= (x > 0) & (smooth >= cv2.dilate(smooth, np.ones((5, 5), np.uint8)))
    usable &= smooth > LEAST_PROMINENCE * np.minimum(skirt, cv2.blur(skirt, (3, 3)))
    if not usable.any():
        raise InvalidFrame("no_carrier")
    # Stray reflections make strong coarse fringes; a carrier is set fine enough to hold an image.
    fineness = np.minimum(radius / 0.12, 1)
    row, column = divmod(int(np.argmax(smooth * usable * fineness**2 * fineness)), len(x))
    centre_x, centre_y = float(x[column]), float(y[row, 0])
    for _ in range(6):  # curvature spreads the carrier into a plateau: move to its middle
        dx, dy = (x - centre_x + 0.5) % 1 - 0.5, (y - centre_y + 0.5) % 1 - 0.5
        room = min(math.hypot(centre_x, centre_y), float(_twin_distance(centre_x, centre_y)))
        near = dx * dx + dy * dy < max(0.4 * room, 1 / shape[0]) ** 2
        weights = power * near
        centre_x += float((weights * dx).sum() / weights.sum())
        centre_y += float((weights * dy).sum() / weights.sum())
    visibility = 2 * math.sqrt(weights.sum() / power.size) / max(zero_order, 1e-30)
    if visibility < LEAST_VISIBILITY:
        raise InvalidFrame("no_carrier")
    aperture = min(max(optics.magnification / 50, 0.9), 1.4)  # the most that such objectives have
    passed = aperture / optics.wavelength_um * optics.sample_pitch_um
    return Sideband(centre_x, centre_y, min(room / 2, passed), visibility)


def _twin_distance(x: Image | float, y: Image | float) -> Image:
    """From a sideband to the nearest alias of its twin."""
    return np.asarray(np.hypot((2 * x + 0.5) % 1 - 0.5, (2 * y + 0.5) % 1 - 0.5))


def _cut(spectrum: Field, sideband: Sideband, frame_shape: tuple[int, ...]) -> Field:
    height, width = spectrum.shape[0], 2 * (spectrum.shape[1] - 1)
    step = sideband.step_px
    # The grid's span must equal the padded frame's, so its pitch is only near `step` until resized.
    sizes = [fft.next_fast_len(math.ceil(size / step)) for size in (height, width)]
    down, right = (np.rint(fft.fftfreq(size) * size).astype(int) for size in sizes)
    fy, fx = (down / height).astype(np.float32), (right / width).astype(np.float32)
    rows, columns = np.abs(fy) < sideband.radius, np.abs(fx) < sideband.radius
    from_rows = (down[rows] + round(sideband.y * height)) % height
    from_columns = (right[columns] + round(sideband.x * width)) % width
    stored = from_columns <= width // 2  # the rest of a real image's spectrum is its mirror
    band = np.empty((len(from_rows), len(from_columns)), np.complex64)
    band[:, stored] = spectrum[np.ix_(from_rows, from_columns[stored])]
    band[:, ~stored] = spectrum[np.ix_(-from_rows % height, width - from_columns[~stored])].conj()
    rim = (np.hypot(fy[rows, None], fx[columns]) / sideband.radius - 0.8).clip(0, 0.2)
    band *= np.cos(rim * np.float32(np.pi / 0.4)) ** 2 * (math.prod(sizes) / (height * width))
    band *= phasor(np.pi * (step - 1) * (fy[rows, None] + fx[columns]))
    grid = np.zeros(sizes, np.complex64)
    grid[np.ix_(rows, columns)] = band
    wave = fft.ifft2(grid, overwrite_x=True)
    scales = np.diag([step * sizes[1] / width, step * sizes[0] / height, 0])[:2]
    parts = cv2.warpAffine(
        wave[..., None].view(np.float32),
        scales,
        [math.ceil(size / step) for size in frame_shape[::-1]],
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_WRAP,
    )
    return np.asarray(parts.view(np.complex64)[..., 0])
