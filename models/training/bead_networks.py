"""The bead detector and classifier, and their losses."""

from typing import Any

import keras
import tensorflow as tf

from calibration.refocus import PATCH_PX
from models.classification import CLASSES, NOTHING
from models.training.bead_scenes import BEAD_SIZES_UM

FEATURES = 192


def _block(values: Any, channels: int, size: int = 3, stride: int = 1) -> Any:
    values = keras.layers.Conv2D(channels, size, stride, "same", use_bias=False)(values)
    return keras.layers.ReLU(6)(keras.layers.BatchNormalization(momentum=0.97)(values))


def detector() -> Any:
    """Works at half the overview's resolution and unfolds four logits for each of its pixels."""
    field = keras.Input((None, None, 2))
    values = _block(_block(_block(field, 16, 4, 2), 16), 16)
    logits = keras.layers.Conv2D(4, 1, bias_initializer=keras.initializers.Constant(-3))(values)
    unfold = keras.layers.Lambda(
        lambda folded: tf.nn.depth_to_space(folded, 2), (None, None, 1), dtype="float32"
    )
    return keras.Model(field, unfold(logits))


def detector_loss(logits: Any, batch: dict[str, Any]) -> Any:
    return 10 * tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(batch["heat"], logits))


def classifier() -> Any:
    """Outputs: gauges, features, then class logits for each size of bead, the nominal first.

    Only the nominal logits ship. Learning to count other beads as well keeps the features
    wide enough for a site to retrain on them.
    """
    patch = keras.Input((PATCH_PX, PATCH_PX, 2))
    values = _block(_block(_block(patch, 32, 4, 2), 32), 32)
    values = _block(_block(values, 64, stride=2), 64)
    values = keras.layers.Flatten()(_block(values, 96, stride=2))
    values = keras.layers.Dense(FEATURES, use_bias=False)(values)
    features = keras.layers.ReLU(6)(keras.layers.BatchNormalization(momentum=0.97)(values))
    gauges = keras.layers.Dense(3, dtype="float32")(features)
    logits = [keras.layers.Dense(len(CLASSES), dtype="float32")(features) for _ in BEAD_SIZES_UM]
    return keras.Model(patch, [gauges, features, *logits])


def shipped_part(network: Any) -> Any:
    return keras.Model(network.inputs[0], network.outputs[:3])


def classifier_loss(outputs: list[Any], batch: dict[str, Any]) -> Any:
    gauges, _, *logits = outputs
    targets = tf.one_hot(batch["classes"], len(CLASSES)) * 0.99 + 0.01 / len(CLASSES)
    loss = tf.add_n(
        [
            tf.nn.softmax_cross_entropy_with_logits(targets, head)
            * tf.cast(batch["bead_size"] == size, tf.float32)
            for size, head in enumerate(logits)
        ]
    )
    error = tf.sqrt((gauges - batch["gauges"]) ** 2 + 0.02) * [0.2, 0.15, 0.15]
    present = tf.cast(batch["classes"] != NOTHING, tf.float32)
    return tf.reduce_mean(loss + present * tf.reduce_sum(error, axis=1))
