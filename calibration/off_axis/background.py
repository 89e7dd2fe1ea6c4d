"""The phase that is not the sample's: tilt, curvature, and the swell between the cells."""

import cv2
import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from calibration.frame import Field, Image
from calibration.off_axis.unwrapping import wrap

SAMPLES = 2500  # for a polynomial fit
BLOCK_PX = 4
SWELL_BLOCKS = 7.0


def curvature(wave: Field) -> Image:
    """The quadratic phase whose slope most of the frame shares. Needs no unwrapping."""
    blocks = tuple(max(4, min(size // 6, 40)) for size in wave.shape[::-1])
    slopes = []
    for turned in (wave[::2, 1:] * wave[::2, :-1].conj(), wave[1:, ::2] * wave[:-1, ::2].conj()):
        parts = cv2.resize(turned[..., None].view(np.float32), blocks, interpolation=cv2.INTER_AREA)
        slopes.append(np.arctan2(parts[..., 1], parts[..., 0]).ravel())
    y, x = (np.arange(size, dtype=np.float32) - (size - 1) / 2 for size in wave.shape)
    at_x, at_y = (
        grid.ravel()
        for grid in np.meshgrid(
            *(
                ((np.arange(n) + 0.5) / n - 0.5) * (len(a) - 1)
                for n, a in zip(blocks, (x, y), strict=True)
            )
        )
    )
    one, zero = np.ones_like(at_x), np.zeros_like(at_x)
    design = np.hstack([[one, zero, 2 * at_x, at_y, zero], [zero, one, zero, at_x, 2 * at_y]]).T
    slope = np.concatenate(slopes)
    weights = np.ones_like(slope)
    for _ in range(8):
        terms = _solve(design, slope, weights)
        misfit = np.abs(slope - design @ terms)
        weights = 1 / (1 + (misfit / (np.median(misfit) + 1e-6)) ** 2)
    a, b, xx, xy, yy = terms.tolist()
    return np.asarray((a * x + xx * x * x) + (b * y + yy * y * y)[:, None] + xy * y[:, None] * x)


def level(phase: Image, dark: Image | None) -> Image:
    """Bring the ground between the objects to zero. The objects must be the higher."""
    coarse = shrink(phase)
    flat = calmness(phase, dark, 15, 1.6)
    ground = _polynomial_ground(coarse, flat)
    for width_rad in (0.35, 0.25, 0.2):
        residual = wrap(coarse - ground)
        weights = np.sqrt(flat) * _closeness(residual, width_rad)
        ground += swell(residual, weights, SWELL_BLOCKS)
    return np.asarray(phase - enlarge(ground, phase.shape))


def calmness(phase: Image, dark: Image | None, percentile: float, factor: float = 1.0) -> Image:
    """For each block, 1 where the phase is flat, falling to 0 past `factor` times a usual slope."""
    rise = cv2.morphologyEx(phase, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    slope = shrink(np.asarray(rise, np.float32))
    if dark is not None:
        slope += 100 * shrink(dark)
    squared = np.square(slope / (factor * (float(np.percentile(slope, percentile)) + 1e-3)))
    return np.asarray(1 / (1 + squared * squared), np.float32)


def swell(values: Image, weights: Image, sigma: float) -> Image:
    """A weighted local mean, which bridges wide gaps from farther away."""
    sums = np.dstack([values * weights, weights]).astype(np.float32)
    near = cv2.GaussianBlur(sums, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)
    small = cv2.resize(sums, [-(-n // 4) for n in values.shape[::-1]], interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), sigma * 0.75, borderType=cv2.BORDER_CONSTANT)
    both = near + 0.05 * cv2.resize(small, values.shape[::-1])
    return np.asarray(both[..., 0] / (both[..., 1] + 1e-5), np.float32)


def shrink(image: Image) -> Image:
    size = [max(2, length // BLOCK_PX) for length in image.shape[::-1]]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.float32)


def enlarge(image: Image, shape: tuple[int, ...]) -> Image:
    return np.asarray(cv2.resize(image, shape[::-1]), np.float32)


def _polynomial_ground(coarse: Image, flat: Image) -> Image:
    """Sink a surface through the flat places to their lower envelope, then settle it there."""
    stride = max(1, int(np.sqrt(coarse.size / SAMPLES)))
    down, across = (legendre.legvander(np.linspace(-1, 1, size), 4) for size in coarse.shape)
    orders = np.add.outer(np.arange(5), np.arange(5)).ravel()
    basis = np.kron(down[::stride], across[::stride])
    values, flat = coarse[::stride, ::stride].ravel(), flat[::stride, ::stride].ravel()
    highest = 4 if min(coarse.shape) > 48 else 2  # in a small frame, more would fit the object
    weights: NDArray[np.floating] = flat
    for order in (0, 2, 2, 2, 2, highest, highest, highest):
        design = basis[:, orders <= order]
        residual = values - design @ _solve(design, values, weights)
        weights = flat * np.where(residual > 0, 0.25, 1) / (np.abs(residual) + 0.1)
    for width_rad in (0.8, 0.6, 0.45, 0.35):
        terms = _solve(design, values, flat * _closeness(residual, width_rad))
        residual = values - design @ terms
    table = np.zeros(25)
    table[orders <= highest] = terms
    return np.asarray(down @ table.reshape(5, 5) @ across.T, np.float32)


def _closeness(residual: Image, width_rad: float) -> Image:
    """Cells lie above the ground, so what lies below it is trusted further."""
    scaled = np.minimum(np.abs(residual) / np.where(residual > 0, width_rad, 2 * width_rad), 6)
    return np.asarray(np.exp(-(scaled**2)), np.float32)


def _solve(
    design: NDArray[np.floating], values: NDArray[np.floating], weights: NDArray[np.floating]
) -> NDArray[np.float64]:
    weighted = design.T * weights
    return np.asarray(np.linalg.lstsq(weighted @ design, weighted @ values, rcond=1e-12)[0])
