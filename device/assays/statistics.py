"""Intervals for fractions."""

import math

Z_95 = 1.959964


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    """Wilson's 95% score interval of hits / total."""
    middle = hits + Z_95**2 / 2
    reach = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4)
    scale = total + Z_95**2
    return max(0.0, (middle - reach) / scale), min(1.0, (middle + reach) / scale)


def newcombe_interval(
    hits: int, total: int, control_hits: int, control_total: int
) -> tuple[float, float]:
    """Newcombe's 95% hybrid score interval of a fraction minus its control's."""
    fraction, control = hits / total, control_hits / control_total
    low, high = wilson_interval(hits, total)
    control_low, control_high = wilson_interval(control_hits, control_total)
    return (
        fraction - control - math.hypot(fraction - low, control_high - control),
        fraction - control + math.hypot(high - fraction, control - control_low),
    )
