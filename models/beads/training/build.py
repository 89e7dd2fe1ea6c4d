"""Build the bead model set from a seed."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import FloatImage
from calibration.optics.inline.object_plane import FIELD_STEP
from models.beads.files import CLASSIFIER, DETECTOR, FINDER, GENERATION, SCREENER
from models.beads.retraining.factory_examples import EXAMPLES
from models.beads.training import networks
from models.beads.training.classifier_examples import classifier_examples
from models.beads.training.finder_examples import detector_examples, finder_examples
from models.beads.training.scenes import BEAD_SIZES_UM, OPTICS
from models.beads.training.shards import scene_examples
from models.beads.training.shipped_features import shipped_features
from models.card import ModelSet, describe_set
from models.training.export import to_int8
from models.training.fitting import Loss, fit
from models.training.optimiser import KernelMuon
from models.training.shards import Examples

OVERVIEW_RANGE = 2.5  # of the detector's int8 input; rarer, brighter spots clip
TYPICAL_PIXELS = 600_000  # of the examples that set a network's int8 ranges
SMALL = "small_"  # begins the names of the screener's own examples


@dataclass(frozen=True)
class Course:
    """One network's training, on the first so many `scenes` of a seed."""

    scenes: int
    steps: int
    batch_size: int
    learning_rate: float


@dataclass(frozen=True)
class Effort:
    """The screener learns from the classifier's scenes."""

    detector: Course
    finder: Course
    classifier: Course
    screener: Course


FULL = Effort(
    detector=Course(640, 4000, 16, 1e-2),
    finder=Course(3200, 36_000, 16, 5e-3),
    classifier=Course(4000, 75_000, 256, 6e-3),
    screener=Course(4000, 18_000, 256, 5e-3),
)
QUICK = Effort(
    detector=Course(16, 300, 16, 1e-2),
    finder=Course(16, 400, 16, 5e-3),
    classifier=Course(16, 100, 256, 6e-3),
    screener=Course(16, 100, 256, 6e-3),
)


def train_networks(seed: int, effort: Effort, work: Path) -> ModelSet:
    """Examples and checkpoints are kept in `work`, so that a stopped run goes on from there."""
    tiles = scene_examples(finder_examples, "tiles", seed, effort.finder.scenes, work)
    finder = exported(fit_finder(seed, effort.finder, work, tiles), tiles["inputs"])
    del tiles
    cut = partial(classifier_examples, finder=finder)
    patches = scene_examples(cut, "patches", seed, effort.classifier.scenes, work)
    screener = fit_screener(seed, effort.screener, work, patches)
    classifier = exported(fit_classifier(seed, effort.classifier, work, patches), patches["inputs"])
    return describe_set(
        {
            DETECTOR: train_detector(seed, effort.detector, work),
            FINDER: finder,
            SCREENER: exported(screener, patches["small_inputs"]),
            CLASSIFIER: classifier,
            EXAMPLES: shipped_features(patches, classifier),
        },
        name="factory",
        assay="beads",
        generation=GENERATION,
        trained_on="simulation",
        optics=OPTICS,
        bead_diameter_um=BEAD_SIZES_UM["nominal"],
        training={"seed": seed, "patches": len(patches["inputs"]), **asdict(effort)},
    )


def train_detector(seed: int, course: Course, work: Path) -> bytes:
    tiles = scene_examples(detector_examples, "overviews", seed, course.scenes, work)
    network = _fitted(
        networks.detector, networks.detector_loss, tiles, seed, course, work / "detector"
    )
    return to_int8(network, _spread(tiles["inputs"], 100).clip(-OVERVIEW_RANGE, OVERVIEW_RANGE))


def fit_finder(seed: int, course: Course, work: Path, tiles: Examples) -> Any:
    return _fitted(
        networks.finder_of_examples, networks.finder_loss, tiles, seed, course, work / "finder"
    )


def fit_classifier(seed: int, course: Course, work: Path, patches: Examples) -> Any:
    large = {name: values for name, values in patches.items() if not name.startswith(SMALL)}
    build, loss = networks.classifier_of_examples, networks.classifier_loss
    return _fitted(build, loss, large, seed, course, work / "classifier")


def fit_screener(seed: int, course: Course, work: Path, patches: Examples) -> Any:
    small = {
        name: patches.get(SMALL + name, values)
        for name, values in patches.items()
        if not name.startswith(SMALL)
    }
    build, loss = networks.screener_of_examples, networks.classifier_loss
    return _fitted(build, loss, small, seed, course, work / "screener")


def exported(of_examples: Any, inputs: NDArray[np.int8]) -> bytes:
    """The part of a network that ships, in int8, with the ranges that some of `inputs` reach."""
    typical = _spread(inputs, TYPICAL_PIXELS // inputs[0, ..., 0].size) * np.float32(FIELD_STEP)
    return to_int8(networks.shipped_part(of_examples), typical)


def _fitted(
    build: Callable[[], Any],
    loss: Loss,
    examples: Examples,
    seed: int,
    course: Course,
    folder: Path,
) -> Any:
    keras.utils.clear_session()  # layers are numbered as made, and their names are in the files
    return fit(
        build,
        loss,
        examples,
        steps=course.steps,
        batch_size=course.batch_size,
        seed=seed,
        checkpoints=folder,
        learning_rate=course.learning_rate,
        method=KernelMuon,
    )


def _spread(inputs: NDArray[Any], count: int) -> FloatImage:
    return inputs[:: len(inputs) // count + 1].astype(np.float32)
