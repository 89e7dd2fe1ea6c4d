"""A quick estimate of the twin image, the speckle that fills a crowded slide's refocused picture.

A sensor records the contrast s + s* + |s|², where s is the scattered light. Refocusing turns s into
the objects, and spreads s* and |s|² over everything else. Objects are small, dark and well above
that speckle, so they can be picked out, and the speckle that they cause can then be computed.
"""

import cv2
import numpy as np

from calibration.frames.frame import Field, FloatImage
from calibration.optics.inline.flat_field import Hologram

# The rounds that a frame gets from each variance of its contrast up. These are reached at about 10
# lone cells, and at 900 objects of a real specimen, on a square millimetre.
ROUNDS_FROM = {0.003: 2, 0.055: 3}
BLOCK_UM = 1500.0  # the most crowded block of this width decides
# A pixel counts as object from the first of these strengths, and wholly from the second. Their
# unit is the field's median modulus plus `LEAST_UNIT`, without which a lone cell's own rings would
# count. These four were fitted to leave the least speckle in simulation.
PARTLY, WHOLLY, LEAST_UNIT = 1.2, 2.2, 0.15
DARKNESS = 0.65  # the weight in that strength of how dark a pixel is, beside its modulus
SAMPLE = np.s_[::7, ::7]


def rounds_needed(hologram: Hologram) -> int:
    """How often to refine the estimate. None is needed on a sparse slide."""
    sample = hologram.coarse[::3, ::3]
    block_px = BLOCK_UM / (3 * hologram.binning * hologram.pitch_um)
    rows, columns = (max(int(size / block_px), 1) for size in sample.shape)
    variances = cv2.resize(sample * sample, (columns, rows), interpolation=cv2.INTER_AREA)
    return max(
        (rounds for least, rounds in ROUNDS_FROM.items() if variances.max() > least), default=0
    )


def twin_image(field: FloatImage, forward: Field, twice: Field, rounds: int) -> FloatImage:
    """What to subtract from a periodic refocused `field`, whose last axis is real and imaginary.

    The filters move light from the slide to the sensor, and `twice` as far. The first round leaves
    |s|² out, which halves its work.
    """
    twin = twin_of(_objects(field), twice)
    for _ in range(rounds - 1):
        scattered = _filtered(_objects(field - twin), forward)
        real, imaginary = scattered[..., 0], scattered[..., 1]
        real += real * real + imaginary * imaginary
        twin = _conjugate(_filtered(scattered, forward))
    return twin


def twin_of(objects: FloatImage, twice: Field) -> FloatImage:
    """The refocused s* of these objects, which it overwrites."""
    return _conjugate(_filtered(objects, twice))


def _objects(field: FloatImage) -> FloatImage:
    """The field where it stands out, and 0 elsewhere."""
    real, imaginary = cv2.split(field)
    modulus = cv2.magnitude(real, imaginary)
    ramp = 1 / ((WHOLLY - PARTLY) * (float(np.median(modulus[SAMPLE])) + LEAST_UNIT))
    share = cv2.addWeighted(modulus, ramp, real, -DARKNESS * ramp, -PARTLY / (WHOLLY - PARTLY))
    share = np.clip(cv2.GaussianBlur(share, (3, 3), 0.6), 0, 1)
    return np.asarray(cv2.merge([real * share, imaginary * share]), np.float32)


def _filtered(field: FloatImage, transfer: Field) -> FloatImage:
    """The field through a filter, less its mean, which the flat field has taken away."""
    parts = np.asarray(cv2.dft(field, field, cv2.DFT_SCALE))
    spectrum = parts.view(np.complex64)[..., 0]
    spectrum *= transfer
    spectrum[0, 0] = 0
    return np.asarray(cv2.idft(parts, parts))


def _conjugate(field: FloatImage) -> FloatImage:
    values = field.view(np.complex64)
    np.conjugate(values, out=values)
    return field
