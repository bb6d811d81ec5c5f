"""Compiled span scoring for a CPU, straight into the charts of `decode.cky`."""

import numpy as np
from numba import njit

from rayem.core.batch import Floats, Ints
from rayem.core.forest import Forest, unsplit
from rayem.decode.charts import Charts
from rayem.decode.cky import columns, empty_chart, solve, spare_rows
from rayem.decode.vector import LANES, load, maximum, registers, repeat, store
from rayem.models.paper.decoding.bonuses import Bonuses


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
    spare = spare_rows(units.max())
    ends = np.zeros((len(bias), columns(units.max())), np.float32)
    for c in range(len(units)):
        n, shift = units[c], document[c]
        cuts = all_cuts[first[c] : first[c] + n + 1]
        chart = room[: (n + 1) * columns(n)].reshape(n + 1, columns(n))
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
