"""A fitted MLP head, and its file: plain arrays, never a pickle."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibration.frames.frame import FloatImage

HEAD = "head.npz"

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Head:
    """Dense layers as (weights, biases), with ReLU between. Batch norm is folded into them."""

    layers: tuple[tuple[FloatImage, FloatImage], ...]

    def probabilities(self, features: Floats) -> FloatImage:
        values = features.astype(np.float32, copy=False)
        for weights, biases in self.layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        weights, biases = self.layers[-1]
        return softmax(values @ weights + biases)

    def after(self, mean: FloatImage, axes: FloatImage) -> "Head":
        """The head that takes x, where this one takes (x - mean) · axes."""
        weights = axes @ self.layers[0][0]
        return Head(((weights, self.layers[0][1] - mean @ weights), *self.layers[1:]))


def softmax(logits: FloatImage) -> FloatImage:
    by_class = np.ascontiguousarray(logits.T)  # NumPy is slow to reduce a short last axis
    odds = np.exp(by_class - by_class.max(axis=0))
    return np.ascontiguousarray((odds / odds.sum(axis=0)).T)


def encode_head(head: Head) -> bytes:
    content = io.BytesIO()
    np.savez(content, *(array for layer in head.layers for array in layer))
    return content.getvalue()


def decode_head(content: bytes) -> Head:
    with np.load(io.BytesIO(content)) as stored:
        arrays = [stored[f"arr_{index}"] for index in range(len(stored))]
    return Head(tuple(zip(arrays[::2], arrays[1::2], strict=True)))
