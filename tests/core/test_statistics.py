from itertools import product

import numpy as np
import pytest

from rayem.core.statistics import f1, interval, paired_p


def tally(matched):
    return np.array([(count, 20) for count in matched], float)


def test_the_interval_agrees_with_the_normal_approximation():
    matched = np.random.default_rng(1).integers(0, 11, 400)
    centre, error = 10 * matched.mean(), 10 * matched.std() / 20
    expected = [centre - 1.96 * error, centre + 1.96 * error]
    assert interval(tally(matched)) == pytest.approx(expected, abs=0.2)


def test_the_interval_of_a_difference_is_paired():
    assert interval(tally([2, 9, 5]), tally([1, 8, 4])) == pytest.approx([10, 10])


def test_the_p_value_agrees_with_every_possible_swap():
    ours, theirs = tally([7, 5, 9, 4, 6, 8, 3]), tally([5, 6, 6, 4, 3, 7, 4])
    swaps = np.array(list(product([False, True], repeat=7)))[..., None]
    leads = abs(f1(np.where(swaps, theirs, ours).sum(1)) - f1(np.where(swaps, ours, theirs).sum(1)))
    assert paired_p(ours, theirs) == pytest.approx(np.mean(leads >= leads[0] - 1e-9), abs=0.015)
    assert paired_p(ours, ours) == 1
