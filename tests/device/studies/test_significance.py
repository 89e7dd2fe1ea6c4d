import numpy as np
import pytest

from device.studies.significance import fluctuation_test, rank_sum_p


def test_five_values_all_above_five_others_have_the_exact_two_tailed_p():
    assert rank_sum_p(range(5), range(10, 15)) == pytest.approx(2 / 252)
    assert rank_sum_p([1, 1], [1, 1]) == 1


def test_only_the_wavering_of_the_last_twenty_epochs_counts():
    wave = np.resize([1.0, -1.0], 20)
    calm = [np.r_[np.arange(44), level + wave] for level in (0, 50)]
    rough = [np.r_[np.zeros(44), 3 * wave]] * 2
    first, second, p = fluctuation_test(calm, rough)
    assert (first, second) == pytest.approx(np.array([1, 3]) * np.sqrt(20 / 19))
    assert p < 1e-8
    assert fluctuation_test(calm, calm)[2] == pytest.approx(1)


def test_the_f_test_rejects_equal_variances_one_time_in_twenty():
    trials = np.random.default_rng(0).normal(size=(400, 2, 3, 24))
    assert 0.025 < np.mean([fluctuation_test(*pair)[2] < 0.05 for pair in trials]) < 0.08
