"""Compiled CKY for a CPU: C[i, j] = s(i, j) + max over k of (C[i, k] + C[k, j]).

A chart is laid out as `chart[width, start]`. The spans of one width do not depend on one another,
and for any split their children lie side by side in memory, so a vector holds neighbouring spans.
Its scores are float32, or int32 where sums and ties must be exact.
"""

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.core.forest import Forest, unsplit
from rayem.decode.charts import Charts
from rayem.decode.compiling import compiled
from rayem.decode.vector import LANES, MANY_REGISTERS, load, maximum, registers, store

WIDTHS = 16 if MANY_REGISTERS else 6  # So many widths of a chart are filled together.
SPLITS = 64  # So many splits are tried in one sweep along the rows.


def best_trees(scores: Floats, charts: Charts, opens: Ints) -> Forest:
    """The trees whose spans' scores have the largest sum. There is a score for each of `cells`."""
    forest = unsplit(opens)
    if len(charts.units):
        _solve_each(scores, charts.cuts, charts.first, charts.units, forest)
    return forest


@compiled
def _solve_each(scores: Floats, cuts: Ints, first: Ints, units: Ints, forest: Forest) -> None:
    spare, cell = spare_rows(units.max()), 0
    for c, n in enumerate(units):
        chart = empty_chart(n)
        for width in range(1, n + 1):
            for i in range(n - width + 1):
                chart[width, i] = scores[cell] if width > 1 else 0
                cell += 1
        solve(chart, spare, cuts[first[c] : first[c] + n + 1], forest)


@compiled
def empty_chart(units: int) -> Floats:
    """Room for `chart[width, start]`. Every tree has the same leaves, so they can score 0."""
    return np.zeros((units + 1, columns(units)), np.float32)


@compiled
def spare_rows(units: int) -> Floats:
    """Working memory for `solve`, for charts of up to so many units."""
    return np.empty((WIDTHS, columns(units)), np.float32)


@compiled
def columns(units: int) -> int:
    """An odd number of cache lines a row spreads a column over all of the cache's sets."""
    return ((units + 2 * LANES) // LANES | 1) * LANES


@compiled
def solve(chart: Floats, spare: Floats, cuts: Ints, forest: Forest) -> None:
    """Turn a chart of span scores into C, and write its best tree into the forest."""
    units = len(cuts) - 1
    _fill(chart, units, spare)
    # No back-pointers are kept: the split is found again, along the best tree only.
    pending = [(0, units)]
    while pending:
        i, j = pending.pop()
        split, best = i + 1, chart[1, i] + chart[j - i - 1, i + 1]
        for k in range(i + 2, j):
            score = chart[k - i, i] + chart[j - k, k]
            if score > best:  # ties go to the leftmost split
                split, best = k, score
        forest[cuts[split], 0] = cuts[split] - cuts[i]
        forest[cuts[split], 1] = cuts[j] - cuts[split]
        if split - i > 1:
            pending.append((i, split))
        if j - split > 1:
            pending.append((split, j))


@compiled
def _fill(chart: Floats, units: int, spare: Floats) -> None:
    """A large chart does not fit the cache, so one pass over it serves WIDTHS widths: it tries the
    splits whose children are both narrower than all of them. Each width then tries its others."""
    lowest = chart.dtype.type(-(2**31))
    for first in range(3, units + 1, WIDTHS):
        middle = first > WIDTHS
        for low in range(WIDTHS, first, SPLITS):
            for start in range(0, units - first + 1, LANES):
                best = registers(lowest)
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
                top = load(spare, width - first, start) if middle else registers(lowest)[0]
                for low, high in ((1, min(WIDTHS, first)), (first, width)):
                    for k in range(low, high):
                        top = maximum(
                            top, load(chart, k, start) + load(chart, width - k, start + k)
                        )
                store(chart, width, start, load(chart, width, start) + top)
