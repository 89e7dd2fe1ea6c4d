"""Choose the training patches whose features ship with the bead models, for retraining."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibration.optics.inline.object_plane import FIELD_STEP
from models.beads.classification import CELLS, CLASSES, DEFOCUS_UNIT_UM2, classify
from models.beads.retraining.factory_examples import FactoryExamples, encode_examples
from models.runner import Network

PER_CELL_CLASS = 200
PER_BACKGROUND_KIND = 130
MOST_DEFOCUS_UM2 = 12.0


def shipped_features(patches: Mapping[str, NDArray[Any]], classifier: bytes) -> bytes:
    """As many of each class for each size of bead, in focus, and from scenes far apart."""
    sharp = np.abs(patches["gauges"][:, 0]) * DEFOCUS_UNIT_UM2 < MOST_DEFOCUS_UM2
    chosen = []
    for size in range(patches["bead_size"].max() + 1):
        for index in range(len(CLASSES)):
            rows = np.flatnonzero(
                sharp & (patches["bead_size"] == size) & (patches["classes"] == index)
            )
            most = PER_CELL_CLASS if index < CELLS else PER_BACKGROUND_KIND
            chosen.append(rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.intp)])
    rows = np.concatenate(chosen)
    features = classify(
        Network(classifier), patches["inputs"][rows] * np.float32(FIELD_STEP)
    ).features
    return encode_examples(
        FactoryExamples(features, patches["classes"][rows], patches["bead_size"][rows])
    )
