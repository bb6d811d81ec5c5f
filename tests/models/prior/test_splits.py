from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rayem.core.batch import DOCUMENT
from rayem.core.forest import from_spans
from rayem.models.prior.splits import MAX_UNITS, likeliest_trees
from tests import general_marginals
from tests.literal import to_spans

SLOPES = np.array([(0.9, 0.2)])


def every_tree(heights, i, j):
    """Each tree over [i, j) with its probability, by the definition."""
    if j - i == 1:
        return [([], 1.0)]
    odds = {k: np.exp(heights[k]) * (k - i) ** -0.9 * (j - k) ** -0.2 for k in range(i + 1, j)}
    return [
        ([(i, j), *left, *right], odds[k] / sum(odds.values()) * p * q)
        for k in odds
        for left, p in every_tree(heights, i, k)
        for right, q in every_tree(heights, k, j)
    ]


def tree_of(heights, levels=None):
    opens = np.zeros(len(heights), np.int8)
    opens[0] = DOCUMENT
    return likeliest_trees(
        np.array(heights), opens * 0 if levels is None else levels, opens, SLOPES
    )


@given(st.lists(st.floats(-4, 4), min_size=1, max_size=8))
def test_no_tree_has_more_spans_to_be_expected(heights):
    trees = every_tree(heights, 0, len(heights))
    probabilities = Counter()
    for spans, probability in trees:
        probabilities.update(dict.fromkeys(spans, probability))
    best = max(sum(probabilities[span] for span in spans) for spans, _ in trees)
    found = sum(probabilities[span] for span in to_spans(tree_of(heights)))
    assert found == pytest.approx(best, abs=1e-4)


def test_a_higher_level_splits_first_whatever_the_heights():
    tree = tree_of([0, 9, -9, 9, -9, 9], np.array([0, 0, 1, 0, 1, 0]))
    assert to_spans(tree) == [(0, 6), (0, 2), (2, 6), (2, 4), (4, 6)]


@pytest.mark.parametrize("units", [MAX_UNITS, MAX_UNITS + 1, 50_000])
@pytest.mark.parametrize("spread", [0, 1, 1000])
def test_long_runs_and_extreme_heights_give_a_whole_tree(units, spread):
    tree = tree_of(np.random.default_rng(0).normal(0, spread, units))
    assert (from_spans(to_spans(tree), units) == tree).all()


@pytest.mark.parametrize("units", [3, 20, MAX_UNITS])
def test_the_neural_parsers_marginals_give_the_same_trees(units):
    """They neglect very unlikely spans, which could change a tree only where two nearly tie."""
    for seed in range(5):
        heights = np.random.default_rng(seed).normal(0, 2, units)
        with general_marginals.in_the_prior():
            expected = tree_of(heights)
        assert np.array_equal(tree_of(heights), expected)
