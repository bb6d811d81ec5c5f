"""Compiled CKY for a CPU: C[i, j] = s(i, j) + max over k of (C[i, k] + C[k, j]).

A chart is laid out as `chart[width, start]`. The spans of one width do not depend on one another,
and for any split their children lie side by side in memory, so a vector holds neighbouring spans.
"""

import numpy as np
from numba import njit

from rayem.core.batch import Floats, Ints
from rayem.core.forest import Forest, unsplit
from rayem.decode.charts import Bonuses, Charts
from rayem.decode.vector import LANES, MANY_REGISTERS, load, maximum, registers, repeat, store

WIDTHS = 16 if MANY_REGISTERS else 6  # of a chart, that are filled together
SPLITS = 64  # that are tried in one sweep along the rows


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
    solve(chart, np.empty((WIDTHS, _columns(n)), np.float32), np.arange(n + 1), forest)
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
def solve(chart: Floats, spare: Floats, cuts: Ints, forest: Forest) -> None:
    """Turn a chart of span scores into C, and write its best tree into the forest."""
    units = len(cuts) - 1
    _fill(chart, units, spare)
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


@njit(cache=True)
def _fill(chart: Floats, units: int, spare: Floats) -> None:
    """A large chart does not fit the cache, so one pass over it serves WIDTHS widths: it tries the
    splits whose children are both narrower than all of them. Each width then tries its others."""
    for first in range(3, units + 1, WIDTHS):
        middle = first > WIDTHS
        for low in range(WIDTHS, first, SPLITS):
            for start in range(0, units - first + 1, LANES):
                best = registers(-np.inf)
                if low > WIDTHS:
                    for r in range(WIDTHS):
                        best[r] = load(spare, r, start)
                for k in range(low, min(low + SPLITS, first)):
                    left = load(chart, k, start)
                    for r in range(WIDTHS):
                        best[r] = maximum(best[r], left + load(chart, first + r - k, start + k))
                for r in range(WIDTHS):
                    store(spare, r, start, best[r])
        for width in range(first, min(first + WIDTHS, units + 1)):
            for start in range(0, units - width + 1, LANES):
                top = load(spare, width - first, start) if middle else registers(-np.inf)[0]
                for low, high in ((1, min(WIDTHS, first)), (first, width)):
                    for k in range(low, high):
                        top = maximum(
                            top, load(chart, k, start) + load(chart, width - k, start + k)
                        )
                store(chart, width, start, load(chart, width, start) + top)


@njit(cache=True)
def _score(chart: Floats, ends: Floats, units: int, layer: Floats) -> None:
    """`ends` is g at the chart's cuts, as [hidden, cuts]. `layer` holds the bias and the weight."""
    for start in range(0, units - 1, LANES):
        for first in range(2, min(units - start + 1, units), 4):  # the root is in every tree
            sums = registers(0)
            for h in range(len(ends)):
                left = load(ends, h, start) - repeat(layer, 0, h)
                for r in range(4):
                    hidden = maximum(0, load(ends, h, start + first + r) - left)
                    sums[r] = sums[r] + repeat(layer, 1, h) * hidden
            for r in range(4):
                if first + r < units:
                    store(chart, first + r, start, sums[r])


@njit(cache=True, error_model="numpy")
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
    room, layer = empty_chart(units.max()).ravel(), np.stack((bias, weight))
    spare = np.empty((WIDTHS, _columns(units.max())), np.float32)
    ends = np.zeros((len(bias), _columns(units.max())), np.float32)
    for c in range(len(units)):
        n, shift = units[c], document[c]
        cuts = all_cuts[first[c] : first[c] + n + 1]
        chart = room[: (n + 1) * _columns(n)].reshape(n + 1, _columns(n))
        if c:
            chart[:] = 0
        for k in range(n + 1 if n > 2 else 0):
            row = g[cuts[k] + shift]
            for h in range(len(row)):
                ends[h, k] = row[h]
        _score(chart, ends, n, layer)
        for width in range(2, n):
            scores, starts, stops = chart[width], cuts[: n - width + 1], cuts[width:]
            for k in range(len(starts)):
                scores[k] += np.float32(locality) / np.float32(stops[k] - starts[k])
            for t in range(len(weights)):
                for k in range(len(starts)):
                    i, j = starts[k], stops[k]
                    if forests[t, i, 1] == j - i or forests[t, j, 0] == j - i:
                        scores[k] += weights[t]
        solve(chart, spare, cuts, forest)
