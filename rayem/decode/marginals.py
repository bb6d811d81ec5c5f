"""The probability of each span when trees are drawn from the root down, split by split.

This loop serves every neural parser on a CPU. Tests hold two others equal to it: the GPU's in
`kernels.py`, and the prior's, which is faster for its special form of scores.
"""

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.decode.charts import Charts
from rayem.decode.compiling import compiled

NEGLIGIBLE = 1e-4  # A span that is less likely passes nothing on to its children.


def span_marginals(left: Floats, right: Floats, charts: Charts) -> Floats:
    """A span [i, j) splits at k with the probability softmax(left[i, k] + right[k, j]).

    The two arguments and the result have one value for each of `cells(charts)`.
    """
    odds = [np.exp(np.clip(scores, -300, 300, dtype=np.float64)) for scores in (left, right)]
    return _marginals(odds[0], odds[1], charts.units)


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def _marginals(left: Floats, right: Floats, units: Ints) -> Floats:
    """Tables named `by_end` are indexed [end, start], so that every loop runs along memory."""
    found = np.empty(len(left), np.float32)
    side = units.max() + 1 if len(units) else 0
    left_by_start, right_by_end = np.empty((side, side)), np.empty((side, side))
    as_left_by_start, as_right_by_end = np.empty((side, side)), np.empty((side, side))
    cell, u = 0, np.uint64
    for n in units:
        for width in range(1, n + 1):
            for i in range(n - width + 1):
                j = i + width
                left_by_start[i, j], right_by_end[j, i] = left[cell], right[cell]
                as_left_by_start[i, j] = as_right_by_end[j, i] = 0
                cell += 1
        back = cell
        for width in range(n, 0, -1):
            for i in range(n - width, -1, -1):
                j, back = i + width, back - 1
                marginal = (width == n) + as_left_by_start[i, j] + as_right_by_end[j, i]
                found[back] = marginal
                if marginal > NEGLIGIBLE and width > 1:
                    total = 0.0
                    for k in range(u(i + 1), u(j)):
                        total += left_by_start[i, k] * right_by_end[j, k]
                    for k in range(u(i + 1), u(j)):
                        share = left_by_start[i, k] * right_by_end[j, k] * (marginal / total)
                        as_left_by_start[i, k] += share
                        as_right_by_end[j, k] += share
    return found
