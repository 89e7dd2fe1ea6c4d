import numpy as np
import pytest

from models.segmentation.measures import SplittingErrors, dice, splitting_errors
from tests.models.segmentation.centres import centre_f1


def row(text):
    return np.array([[0 if mark == "." else int(mark) for mark in text]])


def test_dice_is_twice_the_overlap_over_the_sum():
    assert dice(row("111..."), row(".2222.")) == pytest.approx(4 / 7)
    assert dice(row("..."), row("...")) == 1


@pytest.mark.parametrize(
    ("found", "errors"),
    [
        ("555555333333..", (0, 0, 0, 0, 0)),
        ("111111111111..", (1, 0, 0, 0, 0)),
        ("111333222222..", (0, 1, 0, 0, 0)),
        ("111111112222..", (0, 0, 1, 0, 0)),
        ("111111........", (0, 0, 0, 1, 0)),
        ("11111122222233", (0, 0, 0, 0, 1)),
        ("..............", (0, 0, 0, 2, 0)),
    ],
)
def test_each_kind_of_error_is_counted_once(found, errors):
    assert splitting_errors(row(found), row("111111222222..")) == SplittingErrors(2, *errors)


def test_ignored_cells_count_neither_way():
    assert splitting_errors(row("11...."), row("11..22"), (2,)) == SplittingErrors(1, 0, 0, 0, 0, 0)


def test_centres_pair_one_to_one():
    assert centre_f1([(0, 0), (1, 0)], [(0, 0)], 2) == pytest.approx(2 / 3)
    assert centre_f1([(0, 0), (9, 9)], [(0, 0)], 2, ignored=[(9, 8)]) == 1
    assert centre_f1([], [(0, 0)], 2) == 0
