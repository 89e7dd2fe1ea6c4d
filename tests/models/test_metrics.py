import numpy as np
import pytest

from models import metrics


def test_measures_match_a_table_worked_by_hand():
    # Chance agreement is 0.5; the entropies are 1, 0.97095 and 1.84644 bits.
    found = metrics.measures(np.array([[20, 5], [10, 15]]), positive=[1])
    expected = {"accuracy": 0.7, "kappa": 0.4, "sensitivity": 0.6, "specificity": 0.8}
    assert found == pytest.approx(expected | {"rci": 0.12451}, abs=1e-5)


def test_a_positive_called_another_positive_class_is_still_found():
    table = metrics.confusion_matrix([0, 1, 1, 2, 2], [0, 2, 0, 1, 2], 3)
    assert table.tolist() == [[1, 0, 0], [1, 0, 1], [0, 1, 1]]
    assert metrics.sensitivity(table, [1, 2]) == 0.75


def test_perfect_calls_score_one_and_a_constant_call_zero():
    perfect, constant = np.diag([5, 7, 9]), np.array([[5, 0, 0], [7, 0, 0], [9, 0, 0]])
    for measure in (metrics.kappa, metrics.rci):
        assert (measure(perfect), measure(constant)) == pytest.approx((1, 0), abs=1e-12)


def test_one_class_alone_proves_nothing():
    found = metrics.measures(np.array([[9, 0], [0, 0]]), positive=[1])
    assert (found["kappa"], found["rci"], found["sensitivity"]) == (0, 0, None)
