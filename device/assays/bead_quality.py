"""What makes an in-line frame unfit for a bead count."""

import cv2
import numpy as np

from calibration.errors import InvalidFrame
from calibration.flat_field import Hologram
from calibration.refocus import OVERVIEW_UM, Overview
from models.bead_reader import Reading
from models.classification import CLASSES
from models.detection import Points

MOST_PER_MM2 = 400
MOST_BLUR_UM = 3.2
LEAST_GAIN = 0.45
MOST_NOISE = 0.14  # of the background, in one pixel
DARK_SPOT = -0.45  # refocused contrast that only an object reaches
OBJECT_REACH_UM = 28.0


def is_empty_slide(hologram: Hologram) -> bool:
    """Whether a frame with nothing to focus on is the reference over again, noise apart.

    Without a reference, an empty slide cannot be told from light that makes no fringes.
    """
    if hologram.reference_level is None or hologram.reference_level <= 0:
        return False
    if hologram.level < 0.25 * hologram.reference_level:
        raise InvalidFrame("dark", "it is far darker than its reference")
    noise = pixel_noise(hologram)
    shading = float(hologram.background.std() / hologram.background.mean())
    spread = float(hologram.coarse.std())
    return noise < MOST_NOISE and shading < 0.03 and spread <= 1.3 * noise / hologram.binning + 1e-3


def pixel_noise(hologram: Hologram) -> float:
    """From the median step between neighbours in the middle of the frame, which fringes spare."""
    shape = (min(hologram.shape[0], 128), min(hologram.shape[1], 256))
    corner = (np.subtract(hologram.shape, shape) // 2)[None, ::-1]
    steps = np.abs(np.diff(hologram.windows(corner, shape)[0]))
    return float(np.median(steps)) / 0.954


def check_crowding(candidates: int, area_mm2: float) -> None:
    most = MOST_PER_MM2 * area_mm2
    if candidates > most + 2 * most**0.5:
        raise InvalidFrame("overcrowded", f"{candidates / area_mm2:.0f} objects per mm²")


def check_reading(hologram: Hologram, overview: Overview, reading: Reading) -> None:
    kinds = np.array([kind for _, kind, _ in CLASSES])[reading.classes]
    familiar = ~np.isin(kinds, ("debris", "several_cells"))
    if _unexplained(hologram, overview, reading.centres_px[familiar]):
        raise InvalidFrame("not_a_suspension")
    check_imaging(hologram, reading.blur_um, reading.gain)


def check_imaging(hologram: Hologram, blur_um: float, gain: float) -> None:
    noise = pixel_noise(hologram)
    if noise > MOST_NOISE:
        raise InvalidFrame("dark", f"its noise is {noise:.0%} of its level")
    if blur_um > MOST_BLUR_UM:
        raise InvalidFrame("out_of_focus", "the fringes are blurred")
    if gain < LEAST_GAIN:
        raise InvalidFrame("faint_fringes")


def _unexplained(hologram: Hologram, overview: Overview, centres_px: Points) -> bool:
    """Whether most of what refocuses dark lies away from every cell and bead."""
    inside = np.s_[3:-3, 3:-3]  # objects at the very edge are not listed
    dark = (overview.field[..., 0] < DARK_SPOT).view(np.uint8)
    total = np.count_nonzero(dark[inside])
    for x, y in np.rint((centres_px - overview.origin_px) / overview.step_px).astype(int).tolist():
        cv2.circle(dark, (x, y), round(OBJECT_REACH_UM / OVERVIEW_UM), (0.0,), cv2.FILLED)
    left = np.count_nonzero(dark[inside])
    return bool(left > 0.5 * total and left > max(0.003 * dark.size, 25))
