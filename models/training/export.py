"""Keras networks to full-int8 TFLite."""

import contextlib
import sys
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray


def to_int8(network: Any, examples: NDArray[np.float32]) -> bytes:
    """Quantise weights, activations, input and outputs to the ranges that `examples` reach."""
    with contextlib.redirect_stdout(sys.stderr):  # the converter prints; stdout is for results
        converter = tf.lite.TFLiteConverter.from_keras_model(network)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([example[None]] for example in examples)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
        return bytes(converter.convert())
