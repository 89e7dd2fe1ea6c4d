import numpy as np
import pytest

from device.workflow.repeats import same_field

SIZE_PX = np.array([2028, 1520])


def seen(rng, cells, shift_px):
    """One view of a slide: cells jitter, and a tenth are missed."""
    moved = cells - shift_px + rng.normal(0, 1.5, cells.shape)
    return moved[((moved >= 0) & (moved < SIZE_PX)).all(1) & (rng.random(len(cells)) < 0.9)]


@pytest.mark.parametrize(
    ("cells", "shift_px"),
    [(8, (0, 0)), (30, (40, -25)), (200, (0, 0)), (200, (1000, 30)), (2000, (300, 300))],
)
def test_a_field_is_recognised_even_when_nudged(cells, shift_px):
    rng = np.random.default_rng(cells)
    for _ in range(5):
        slide = rng.uniform(-SIZE_PX, 2 * SIZE_PX, (9 * cells, 2))
        assert same_field(seen(rng, slide, shift_px), seen(rng, slide, (0, 0)))


@pytest.mark.parametrize(
    ("cells", "others"), [(0, 9), (1, 1), (3, 200), (16, 16), (60, 60), (500, 500)]
)
def test_different_fields_are_not_taken_for_each_other(cells, others):
    rng = np.random.default_rng(cells)
    for _ in range(40):
        new, old = (rng.uniform(0, SIZE_PX, (count, 2)) for count in (cells, others))
        assert not same_field(new, old)
