"""The training loop: AdamW with a cosine schedule, mirrored and turned batches, checkpoints."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tqdm import trange

CHECKPOINT_STEPS = 1000


def build_fast(build: Callable[[], Any]) -> Any:
    """The network, computing in bfloat16 on a processor that has instructions for it."""
    fast_bfloat16 = (
        "avx512_bf16" in Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else False
    )
    keras.config.set_dtype_policy("mixed_bfloat16" if fast_bfloat16 else "float32")
    network = build()
    keras.config.set_dtype_policy("float32")
    return network


def fit(
    build: Callable[[], Any],
    loss: Callable[[Any, dict[str, Any]], Any],
    examples: Mapping[str, NDArray[Any]],
    *,
    steps: int,
    batch_size: int,
    seed: int,
    checkpoints: Path,
    learning_rate: float = 4e-3,
) -> Any:
    """A float32 network trained on `examples["inputs"]`; resumes from `checkpoints`.

    Every four-dimensional array of the examples is an image, and is turned with the inputs.
    """
    keras.utils.set_random_seed(seed)
    network = build_fast(build)
    warmup = steps // 30 + 1
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warmup, warmup_target=learning_rate, warmup_steps=warmup
    )
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.04)
    optimizer.build(network.trainable_variables)
    state = tf.train.Checkpoint(weights=[v.value for v in network.variables + optimizer.variables])
    saved = tf.train.CheckpointManager(state, str(checkpoints), max_to_keep=1)
    state.restore(saved.latest_checkpoint)

    def learn(batch: dict[str, Any]) -> Any:
        batch = {
            k: tf.cast(v, tf.float32) if v.dtype == tf.float16 else v for k, v in batch.items()
        }
        with tf.GradientTape() as tape:
            value = loss(network(batch["inputs"], training=True), batch)
        optimizer.apply(tape.gradient(value, network.trainable_variables))
        return value

    step = tf.function(learn)
    done = int(optimizer.iterations)
    progress = trange(done, steps, initial=done, total=steps, desc=checkpoints.name, mininterval=5)
    mean_loss = 0.0
    for index in progress:
        picks = np.random.default_rng([seed, index]).integers(
            len(examples["inputs"]), size=batch_size
        )
        batch = {name: _turned(values[picks], index) for name, values in examples.items()}
        mean_loss += (float(step(batch)) - mean_loss) / min(index - done + 1, 200)
        progress.set_postfix(loss=f"{mean_loss:.4f}", refresh=False)
        if (index + 1) % CHECKPOINT_STEPS == 0 or index + 1 == steps:
            saved.save()
    exact = build()
    exact.set_weights(network.get_weights())
    return exact


def _turned(values: NDArray[Any], index: int) -> NDArray[Any]:
    if values.ndim != 4:
        return values
    return np.ascontiguousarray(np.rot90(values[:, ::-1] if index & 4 else values, index, (1, 2)))
