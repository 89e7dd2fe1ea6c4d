"""The bead detector, finder, screener and classifier, and their losses."""

from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops

from calibration.optics.inline.object_plane import FIELD_STEP
from calibration.optics.inline.refocus import PATCH_PX
from models.beads.classification import CELLS, CLASS_OF, CLASSES
from models.beads.finder import KINDS
from models.beads.slide import SMALL_PATCH
from models.beads.training.finder_examples import NO_KIND, OFFSET_STEP_UM, TILE_PX
from models.beads.training.scenes import BEAD_SIZES_UM
from models.training.batch_norm import FusedBatchNorm

FEATURES = 192
CHANNELS = (64, 64, 64, 96, 96, 128, 192)
SCREENER_LAYERS = ((2, 64), (2, 96), (2, 128), (3, 128), (3, 192))  # the size and channels of each
SCREENER_FEATURES = 128
GAUGE_WEIGHTS = (0.2, 0.15, 0.15)
OFFSET_WEIGHT = 0.1
SIZE_WEIGHT = 0.2
LABEL_SMOOTHING = 0.01
FINDER_CHANNELS = (32, 48)  # at a half and at a quarter of the input's resolution
# Of a pixel of each of `KINDS`. A missed cell costs most, and debris covers many pixels.
KIND_WEIGHTS = (1.0, 0.7, 1.5, 3.0, 0.4)
VOTE_WEIGHT = 0.25  # of a vote's error in µm


def _block(values: Any, channels: int, size: int, stride: int, padding: str) -> Any:
    values = layers.Conv2D(channels, size, stride, padding, use_bias=False)(values)
    return layers.ReLU(6)(FusedBatchNorm(momentum=0.97, scale=False)(values))


def detector() -> Any:
    """Works at half the overview's resolution and unfolds four logits for each of its pixels."""
    values = field = keras.Input((None, None, 2), name="overview")
    for size, stride in ((4, 2), (3, 1), (3, 1)):
        values = _block(values, 16, size, stride, "same")
    logits = layers.Conv2D(4, 1, bias_initializer=keras.initializers.Constant(-3))(values)
    unfold = layers.Lambda(
        lambda folded: tf.nn.depth_to_space(folded, 2), (None, None, 1), dtype="float32"
    )
    return keras.Model(field, unfold(logits))


def detector_loss(logits: Any, batch: dict[str, Any]) -> Any:
    return 10 * ops.mean(ops.binary_crossentropy(batch["heat"], logits, from_logits=True))


def finder() -> Any:
    """A two-level U-Net. It outputs presence, then kinds and offsets, for 2×2 pixels at a time."""
    fine, coarse = FINDER_CHANNELS
    field = keras.Input((TILE_PX, TILE_PX, 2), name="field")
    folded = layers.Lambda(lambda values: tf.nn.space_to_depth(values, 2))(field)
    detail = _block(folded, fine, 3, 1, "same")
    context = _block(detail, coarse, 3, 2, "same")
    for _ in range(2):
        context = _block(context, coarse, 3, 1, "same")
    context = layers.Conv2D(4 * fine, 1)(context)
    context = layers.Lambda(lambda values: tf.nn.depth_to_space(values, 2))(context)
    values = _block(layers.ReLU(6)(layers.Add()([detail, context])), fine, 1, 1, "same")
    presence = layers.Conv2D(4, 1, bias_initializer=keras.initializers.Constant(-4))(values)
    return keras.Model(field, [presence, layers.Conv2D(4 * (len(KINDS) + 2), 1)(values)])


def finder_of_examples() -> Any:
    return _of_examples(finder())


def finder_loss(outputs: list[Any], batch: dict[str, Any]) -> Any:
    """Presence is learnt at every pixel; kinds and offsets only at those on or by an object."""
    presence, details = (ops.cast(tf.nn.depth_to_space(one, 2), "float32") for one in outputs)
    kinds, present = ops.cast(batch["kinds"][..., 0], "int32"), batch["presence"][..., 0]
    one_hot = ops.one_hot(kinds - NO_KIND, len(KINDS) + 1)
    weights = ops.sum(one_hot * ops.array([1.0, *KIND_WEIGHTS]), axis=-1)
    logits, offsets_um = details[..., :-2], details[..., -2:]
    named = -ops.sum(one_hot[..., 1:] * ops.log_softmax(logits), axis=-1)
    true_um = ops.cast(batch["offsets_xy"], "float32") * OFFSET_STEP_UM
    aimed = ops.sum(_smooth_abs(offsets_um - true_um), axis=-1) * (1 - one_hot[..., 0])
    found = ops.binary_crossentropy(present, presence[..., 0], from_logits=True)
    return 100 * ops.mean(weights * (found + (0.2 + present) * (named + VOTE_WEIGHT * aimed)))


def classifier() -> Any:
    """Outputs: gauges, features, then class logits for each size of bead, the nominal first.

    Without padding, each layer drops the rim, so the work goes to the middle, where the cell is.
    Only the nominal logits ship. Learning to count other beads as well keeps the features
    wide enough for a site to retrain on them.
    """
    patch = keras.Input((PATCH_PX, PATCH_PX, 2), name="patch")
    values = _block(patch, CHANNELS[0], 4, 2, "valid")
    for channels in CHANNELS[1:]:
        values = _block(values, channels, 3, 1, "valid")
    return _with_heads(patch, values, FEATURES)


def screener() -> Any:
    """The classifier in small, with the same outputs, at a seventh of its arithmetic."""
    patch = keras.Input((SMALL_PATCH.side_px, SMALL_PATCH.side_px, 2), name="patch")
    values = layers.Lambda(lambda values: tf.nn.space_to_depth(values, 2))(patch)
    for size, channels in SCREENER_LAYERS:
        values = _block(values, channels, size, 1, "valid")
    return _with_heads(patch, values, SCREENER_FEATURES)


def _with_heads(patch: Any, values: Any, width: int) -> Any:
    values = layers.Dense(width, use_bias=False)(layers.Flatten()(values))
    features = layers.ReLU(6)(layers.BatchNormalization(momentum=0.97)(values))
    gauges = layers.Dense(len(GAUGE_WEIGHTS) + 3, dtype="float32")(features)
    logits = [layers.Dense(len(CLASSES), dtype="float32")(features) for _ in BEAD_SIZES_UM]
    return keras.Model(patch, [gauges, features, *logits])


def classifier_of_examples() -> Any:
    return _of_examples(classifier())


def screener_of_examples() -> Any:
    return _of_examples(screener())


def _of_examples(network: Any) -> Any:
    """The network, behind a layer that turns the examples' int8 steps into contrast."""
    steps = keras.Input(network.input_shape[1:], dtype="int8")
    return keras.Model(steps, network(layers.Rescaling(FIELD_STEP)(steps)))


def shipped_part(of_examples: Any) -> Any:
    """The network without that layer, and without the heads for other sizes of bead."""
    network = of_examples.layers[-1]
    return keras.Model(network.inputs[0], network.outputs[:3])


def classifier_loss(outputs: list[Any], batch: dict[str, Any]) -> Any:
    gauges, _, *logits = outputs
    classes = batch["classes"]
    targets = ops.one_hot(classes, len(CLASSES)) * (1 - LABEL_SMOOTHING)
    targets += LABEL_SMOOTHING / len(CLASSES)
    counted = sum(
        ops.categorical_crossentropy(targets, head, from_logits=True)
        * ops.cast(batch["bead_size"] == size, "float32")
        for size, head in enumerate(logits)
    )
    true = ops.concatenate([batch["gauges"], batch["offsets_xy"], batch["size"][:, None]], axis=1)
    imaging, offset, size = ops.split(_smooth_abs(gauges - true), [3, 5], 1)
    gauged = batch["gauged"] * ops.sum(imaging * ops.array(GAUGE_WEIGHTS), axis=1)
    has_size = ops.logical_or(classes < CELLS, classes == CLASS_OF["several_cells"])
    sized = SIZE_WEIGHT * size[:, 0] * ops.cast(has_size, "float32")
    return ops.mean(counted + gauged + sized + OFFSET_WEIGHT * ops.sum(offset, axis=1))


def _smooth_abs(errors: Any) -> Any:
    """The absolute value, rounded off near zero so that its gradient does not jump."""
    return ops.sqrt(errors**2 + 0.02)
