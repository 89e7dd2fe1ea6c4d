"""Muon for convolutions, which Keras applies to dense layers only."""

from typing import Any

import keras
from keras import ops


class KernelMuon(keras.optimizers.Muon):  # type: ignore[misc]
    """Orthogonalises the update of each kernel, taken as a matrix of inputs by outputs."""

    def __init__(self, learning_rate: Any, weight_decay: float) -> None:
        super().__init__(learning_rate, adam_weight_decay=weight_decay, weight_decay=weight_decay)

    def _should_use_adamw(self, variable: Any) -> bool:
        return len(variable.shape) != 4

    def zeropower_via_newtonschulz5(self, update: Any, steps: int) -> Any:
        matrix = ops.reshape(update, (-1, update.shape[-1]))
        matrix = super().lr_adjust(super().zeropower_via_newtonschulz5(matrix, steps))
        return ops.reshape(matrix, update.shape)

    def lr_adjust(self, update: Any) -> Any:
        return update
