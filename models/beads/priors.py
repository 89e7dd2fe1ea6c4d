"""Correct the classes' probabilities for how common each class is in a frame.

A small dense cell, a red cell and a knot of beads can look alike, and so can a faint cell and the
speckle between beads. The networks then answer by how often they met each in training. But a bloody
slide has twenty red cells to a cell and a clean one has none, so the frame's own shares are
estimated, by expectation and maximisation.
"""

import numpy as np

from calibration.frames.frame import FloatImage
from models.beads.classification import CLASSES

SMALL_UM = 10.0  # larger cells do not look like beads or red cells
FAINT = 0.3  # contrast at a patch's middle; the speckle of a crowded slide reaches about this
# The approximate share of the training patches in each group of classes. Those that other objects
# can pass for come first, and the background last.
TRAINED_SHARES = {
    "faint cell": 0.035,
    "small bare cell": 0.03,
    "small cell with beads": 0.1,
    "large cell": 0.41,
    "free_bead": 0.16,
    "red_cell": 0.13,
    "other": 0.135,
}
MIMICKED, BACKGROUNDS = slice(3), slice(4, None)
SMALL_BARE, RED = map(list(TRAINED_SHARES).index, ("small bare cell", "red_cell"))
IMAGINED = 30  # objects with those shares are added, so that a few objects change nothing
ROUNDS = 8
# The full correction makes the fewest errors, but they would all fall on the rarer class. With part
# of it, about as many cells pass for red cells as red cells for cells, which keeps a share right.
# Where red cells are the rarer class they get the full correction, so that no cell is lost to them.
STRENGTH = 0.35


def _group(kind: str, beads: int, look: str) -> int:
    if kind == "cell":
        small = "small cell with beads" if beads else "small bare cell"
        kind = small if look == "small" else f"{look} cell"
    return list(TRAINED_SHARES).index(kind if kind in TRAINED_SHARES else "other")


_GROUPS = np.array(
    [[_group(*names[1:], look) for names in CLASSES] for look in ("large", "small", "faint")]
)


def for_this_frame(
    probabilities: FloatImage, diameters_um: FloatImage, patches: FloatImage
) -> FloatImage:
    """The probabilities of all of a frame's candidates, given how common each class is there."""
    middle = slice(patches.shape[1] // 2 - 1, patches.shape[1] // 2 + 1)
    contrasts = np.linalg.norm(patches[:, middle, middle], axis=3).mean(axis=(1, 2))
    groups = _GROUPS[np.where(contrasts < FAINT, 2, diameters_um < SMALL_UM)]
    trained = np.array(list(TRAINED_SHARES.values()))
    slots = groups + len(trained) * np.arange(len(groups))[:, None]
    grouped = np.bincount(slots.ravel(), probabilities.ravel(), len(groups) * len(trained))
    grouped = grouped.reshape(-1, len(trained))
    weights = np.ones_like(trained)
    for _ in range(ROUNDS):
        counts = weights * ((1 / (grouped @ weights)) @ grouped)
        weights = counts / trained + IMAGINED
        red_odds = weights[RED] / weights[SMALL_BARE]
        # Where small cells abound they are still not favoured, or beads would pass for them.
        weights[MIMICKED] = np.minimum(weights[MIMICKED], weights[BACKGROUNDS].max())
        weights[RED] = red_odds * weights[SMALL_BARE]
    weights **= STRENGTH
    weights[RED] *= min(red_odds, 1) ** (1 - STRENGTH)
    corrected = probabilities * weights.astype(np.float32)[groups]
    return np.asarray(corrected / corrected.sum(axis=1, keepdims=True))
