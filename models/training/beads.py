"""Build the bead model set from a seed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from calibration.frame import Image
from models.card import ModelSet, describe_set
from models.retraining.factory_examples import EXAMPLES
from models.runner import Network
from models.training import bead_networks
from models.training.bead_examples import Examples, classifier_examples, detector_examples
from models.training.bead_scenes import BEAD_SIZES_UM, OPTICS, Scene, scenes
from models.training.export import to_int8
from models.training.fitting import fit
from models.training.shipped_features import shipped_features

SHARD_SCENES = 220
INPUT_RANGE = 2.5  # of the int8 input; rarer, brighter spots clip


@dataclass(frozen=True)
class Effort:
    detector_scenes: int
    detector_steps: int
    classifier_scenes: int
    classifier_steps: int


FULL = Effort(880, 9000, 4400, 36_000)
QUICK = Effort(22, 300, 44, 200)


def train_networks(seed: int, effort: Effort, work: Path) -> ModelSet:
    """Examples and checkpoints are kept in `work`, so that a stopped run goes on from there."""
    keras.utils.clear_session()  # layers are numbered as made, and their names are in the files
    tiles = _examples(detector_examples, [seed, 0], effort.detector_scenes, work / "tiles")
    network = fit(
        bead_networks.detector,
        bead_networks.detector_loss,
        tiles,
        steps=effort.detector_steps,
        batch_size=16,
        seed=seed,
        checkpoints=work / "detector",
        learning_rate=1e-2,
    )
    detector = to_int8(network, _typical(tiles, 100))

    patches = _examples(
        lambda rng, shard: classifier_examples(rng, shard, Network(detector)),
        [seed, 1],
        effort.classifier_scenes,
        work / "patches",
    )
    network = fit(
        bead_networks.classifier,
        bead_networks.classifier_loss,
        patches,
        steps=effort.classifier_steps,
        batch_size=128,
        seed=seed,
        checkpoints=work / "classifier",
    )
    classifier = to_int8(bead_networks.shipped_part(network), _typical(patches, 1500))
    return describe_set(
        {
            "detector.tflite": detector,
            "classifier.tflite": classifier,
            EXAMPLES: shipped_features(patches, classifier),
        },
        name="factory",
        assay="beads",
        trained_on="simulation",
        optics=OPTICS,
        bead_diameter_um=BEAD_SIZES_UM["nominal"],
        training={"seed": seed, "patches": len(patches["inputs"]), **vars(effort)},
    )


def _typical(examples: Examples, count: int) -> Image:
    inputs = examples["inputs"]
    return inputs[:: len(inputs) // count + 1].astype(np.float32).clip(-INPUT_RANGE, INPUT_RANGE)


def _examples(
    make: Callable[[Generator, Iterable[Scene]], Examples],
    seed: list[int],
    count: int,
    folder: Path,
) -> Examples:
    folder.mkdir(parents=True, exist_ok=True)
    shards = []
    for start in tqdm(range(0, count, SHARD_SCENES), desc=f"simulating {folder.name}"):
        size = min(SHARD_SCENES, count - start)
        path = folder / f"{start}-{size}.npz"
        if not path.exists():
            rng = np.random.default_rng([*seed, start])
            arrays: dict[str, Any] = make(rng, scenes(rng, size))
            np.savez(folder / "partial.npz", **arrays)
            (folder / "partial.npz").rename(path)
        shards.append(dict(np.load(path)))
    return {name: np.concatenate([shard.pop(name) for shard in shards]) for name in list(shards[0])}
