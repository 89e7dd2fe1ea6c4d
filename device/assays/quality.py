"""Whether a frame's exposure can carry a result at all."""

import numpy as np

from calibration.errors import InvalidFrame
from calibration.frame import Counts, Frame

LEAST_SIDE_PX = 32
DARKEST = 0.05  # of full scale
SAMPLES_A_SIDE = 200


def check_exposure(frame: Frame, most_clipped: float = 0.03) -> None:
    """Refuse a mono frame that is tiny, dark, or has more than `most_clipped` at full scale."""
    height, width = frame.counts.shape
    if min(height, width) < LEAST_SIDE_PX:
        raise InvalidFrame("too_small", f"it is {width}×{height}")
    step = max(height, width) // SAMPLES_A_SIDE | 1
    sample = frame.counts[::step, ::step].astype(np.float32)
    black = 0 if frame.dark is None else frame.dark[::step, ::step].mean()
    level = float(sample.mean() - black)
    if level <= DARKEST * (frame.full_scale or _least_full_scale(frame.counts)):
        raise InvalidFrame("dark", f"its mean is {level:.3g}")
    brightest = float(sample.max())
    clipped = float(np.mean(sample >= (frame.full_scale or brightest)))
    # A file does not say where its sensor clips: a plateau at the top does, unless all is flat.
    flat = frame.full_scale is None and brightest - sample.min() < 8 * _least_step(frame.counts)
    between_bit_depths = np.log2(brightest + 1) % 1 % 0.99 > 0.01  # unlike 255, 4095 or 65520
    if clipped > most_clipped and not (flat and between_bit_depths):
        raise InvalidFrame("saturated", f"{clipped:.0%} of its pixels are clipped")


def _least_full_scale(counts: Counts) -> int:
    """A 16-bit file may hold a 10-bit sensor's counts; floats have no scale at all."""
    return {"uint8": 255, "uint16": 1023}.get(counts.dtype.name, 0)


def _least_step(counts: Counts) -> float:
    return 1.0 if counts.dtype.kind == "u" else 1e-9
