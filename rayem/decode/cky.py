"""Compiled CKY for a CPU: C[i, j] = s(i, j) + max over k of (C[i, k] + C[k, j])."""

import numpy as np
from numba import njit

from rayem.core.batch import Floats, Ints
from rayem.core.forest import Forest, unsplit
from rayem.decode.charts import Bonuses, Charts
from rayem.decode.vector import LANES, add_best_split


def decode(
    g: Floats, bias: Floats, weight: Floats, opens: Ints, charts: Charts, bonuses: Bonuses
) -> Forest:
    """The best trees under `s(i, j) = weight · relu(g[j] - g[i] + bias)` and the bonuses.

    `g` is [EDUs + documents, hidden]: a row for each boundary, both ends of a document included.
    """
    forest = unsplit(opens)
    if len(charts.units):
        _decode(g, bias, weight, *charts, *bonuses, forest)
    return forest


@njit(cache=True)
def best_tree(scores: Floats) -> Forest:
    """The best tree of one document, where span [i, j) scores `scores[i, j]`."""
    n = len(scores) - 1
    chart = empty_chart(n)
    for width in range(2, n + 1):
        for i in range(n - width + 1):
            chart[width, i] = scores[i, i + width]
    forest = np.zeros((n, 2), np.int32)
    forest[0, 1] = n
    solve(chart, np.arange(n + 1), forest)
    return forest


@njit(cache=True)
def empty_chart(units: int) -> Floats:
    """Room for `chart[width, start]`. Every tree has the same leaves, so they can score 0."""
    return np.zeros((units + 1, _columns(units)), np.float32)


@njit(cache=True)
def _columns(units: int) -> int:
    """An odd number of cache lines a row spreads a column over all of the cache's sets."""
    return ((units + 2 * LANES) // LANES | 1) * LANES


@njit(cache=True)
def solve(chart: Floats, cuts: Ints, forest: Forest) -> None:
    """Turn a chart of span scores into C, and write its best tree into the forest."""
    units = len(cuts) - 1
    for width in range(3, units + 1):
        for start in range(0, units - width + 1, LANES):
            add_best_split(chart, width, start)
    # No back-pointers are kept: the split is found again, along the best tree only.
    pending = [(0, units)]
    while pending:
        i, j = pending.pop()
        split, best = i + 1, -np.inf
        for k in range(i + 1, j):
            score = chart[k - i, i] + chart[j - k, k]
            if score > best:  # ties go to the leftmost split
                split, best = k, score
        forest[cuts[split], 0] = cuts[split] - cuts[i]
        forest[cuts[split], 1] = cuts[j] - cuts[split]
        if split - i > 1:
            pending.append((i, split))
        if j - split > 1:
            pending.append((split, j))


@njit(cache=True, fastmath={"reassoc", "contract", "nsz"})
def span_score(g: Floats, i: int, j: int, bias: Floats, weight: Floats) -> np.float32:
    total = np.float32(0)
    for h in range(len(weight)):
        total += weight[h] * max(g[j, h] - g[i, h] + bias[h], np.float32(0))
    return total


@njit(cache=True)
def _decode(
    g: Floats,
    bias: Floats,
    weight: Floats,
    all_cuts: Ints,
    first: Ints,
    units: Ints,
    document: Ints,
    locality: float,
    forests: Ints,
    weights: Floats,
    forest: Forest,
) -> None:
    room = empty_chart(units.max()).ravel()
    for c in range(len(units)):
        n, shift = units[c], document[c]
        cuts = all_cuts[first[c] : first[c] + n + 1]
        chart = room[: (n + 1) * _columns(n)].reshape(n + 1, _columns(n))
        chart[:] = 0
        for width in range(2, n):  # the root is in every tree
            for start in range(n - width + 1):
                i, j = cuts[start], cuts[start + width]
                score = span_score(g, i + shift, j + shift, bias, weight) + locality / (j - i)
                for t in range(len(weights)):
                    if forests[t, i, 1] == j - i or forests[t, j, 0] == j - i:
                        score += weights[t]
                chart[width, start] = score
        solve(chart, cuts, forest)
