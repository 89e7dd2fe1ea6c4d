"""Examples from freshly simulated scenes, in shards that a stopped run keeps."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from models.beads.training.scenes import SCENES_PER_STOCK, Scene, scenes
from models.training.shards import Examples, Span, sharded_examples

SHARD_SCENES = 4 * SCENES_PER_STOCK

SceneCutter = Callable[[Generator, Iterable[Scene]], Examples]


def scene_examples(cut: SceneCutter, name: str, seed: int, count: int, work: Path) -> Examples:
    """What `cut` takes from the first `count` scenes of a seed, kept in `work` under `name`."""
    make = partial(_cut_shard, cut, seed)
    return sharded_examples(make, [seed, 1], count, SHARD_SCENES, work / name)


def _cut_shard(cut: SceneCutter, seed: int, rng: Generator, span: Span) -> Examples:
    return cut(rng, scenes(np.random.default_rng([seed, 0, span[0]]), span[1]))
