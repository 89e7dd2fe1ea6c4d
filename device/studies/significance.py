"""The bead paper's two statistical tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

STEADY_EPOCHS = 20


def rank_sum_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Wilcoxon's unpaired, two-tailed test; exact for a few values without ties."""
    p = float(stats.mannwhitneyu(first, second).pvalue)
    return p if np.isfinite(p) else 1.0


def fluctuation_test(
    first: Sequence[NDArray[Any]], second: Sequence[NDArray[Any]]
) -> tuple[float, float, float]:
    """How much each of two sets of curves wavers at its end, and the two-tailed F-test's p.

    The end is the last 20 epochs, or the last half of a shorter curve, less its own mean.
    """
    spreads, freedoms = [], []
    for curves in (first, second):
        ends = np.array([curve[-min(STEADY_EPOCHS, len(curve) // 2) :] for curve in curves])
        spreads.append(float(np.sqrt(ends.var(axis=1, ddof=1).mean())))
        freedoms.append(ends.size - len(ends))
    if not all(spreads):
        return spreads[0], spreads[1], float(not any(spreads))
    ratio = stats.f(*freedoms)
    square = (spreads[0] / spreads[1]) ** 2
    return spreads[0], spreads[1], min(1.0, 2 * float(min(ratio.cdf(square), ratio.sf(square))))
