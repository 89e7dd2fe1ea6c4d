"""How well a classifier agrees with the truth. Every measure is read from a confusion matrix."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Confusion = NDArray[np.intp]


def confusion_matrix(truth: ArrayLike, called: ArrayLike, classes: int) -> Confusion:
    """A row for each true class, a column for each class called."""
    cells = np.asarray(truth, np.intp) * classes + np.asarray(called, np.intp)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def accuracy(table: Confusion) -> float:
    return float(np.trace(table) / table.sum())


def kappa(table: Confusion) -> float:
    """Cohen's (observed - chance) / (1 - chance); 0 where chance alone explains everything."""
    chance = float(table.sum(axis=0) @ table.sum(axis=1)) / float(table.sum()) ** 2
    return (accuracy(table) - chance) / (1 - chance) if chance < 1 else 0.0


def rci(table: Confusion) -> float:
    """Relative classifier information: the share of the truth's entropy that the calls remove."""
    prior = _entropy(table.sum(axis=1))
    return (prior + _entropy(table.sum(axis=0)) - _entropy(table)) / prior if prior else 0.0


def sensitivity(table: Confusion, positive: Sequence[int]) -> float | None:
    """The share of positive objects called any of the `positive` classes; None without any."""
    rows = table[list(positive)]
    return float(rows[:, list(positive)].sum() / rows.sum()) if rows.sum() else None


def specificity(table: Confusion, positive: Sequence[int]) -> float | None:
    """The same for all other classes, background among them."""
    return sensitivity(table, [index for index in range(len(table)) if index not in positive])


def measures(table: Confusion, positive: Sequence[int]) -> dict[str, float | None]:
    return {
        "accuracy": accuracy(table),
        "kappa": kappa(table),
        "rci": rci(table),
        "sensitivity": sensitivity(table, positive),
        "specificity": specificity(table, positive),
    }


def _entropy(counts: NDArray[np.intp]) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())
