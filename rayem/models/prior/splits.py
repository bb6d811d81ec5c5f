"""The tree with the most correct spans to be expected, when the heights of gaps are uncertain.

A span of units `[i, j)` is taken to split at gap k with a probability proportional to

    exp(height[k]) * (k - i) ** -left * (j - k) ** -right

Each span's marginal, the probability that it is a node, follows from the root down. CKY finds the
tree whose marginals have the largest sum, which is far better than taking the likeliest split.

`decode.marginals` gives the same marginals from a score for every span. This file's loop needs only
a height for every gap, which halves the time of the whole prior (`benchmarks.speed`).
"""

import numpy as np

from rayem.core.batch import DOCUMENT, EDU, Floats, Ints
from rayem.core.forest import Forest
from rayem.decode.cky import empty_chart, solve, spare_rows
from rayem.decode.compiling import compiled
from rayem.decode.heights import from_heights

# The chart is cubic, so a run of more units than this is first cut at its highest gaps.
MAX_UNITS = 96
_MAX_HEIGHT = 20.0  # This keeps every product of odds within float32.
_ONE = 2**20  # Marginals are integers on this scale, so that CKY sums them exactly.
_LEVEL_STEP = 2.0**32


def likeliest_trees(heights: Floats, levels: Ints, opens: Ints, slopes: Floats) -> Forest:
    """Trees that split at gaps of a higher level first, and within a level by expectation.

    `slopes[level]` holds `(left, right)`. Levels that it has no row for branch to the right.
    """
    heights = np.clip(heights, -_MAX_HEIGHT, _MAX_HEIGHT).astype(np.float32)
    levels = np.where(opens == DOCUMENT, np.iinfo(np.int8).max, levels).astype(np.int8)
    widths = np.zeros(len(opens))
    sizes = np.arange(1, MAX_UNITS + 1, dtype=np.float32)
    for level, (left, right) in enumerate(slopes.astype(np.float32)):
        at = np.flatnonzero(levels >= level)
        starts = levels[at] > level
        forest = from_heights(heights[at], np.where(starts, DOCUMENT, EDU))
        too_wide = forest[:, 0] + forest[:, 1] > MAX_UNITS
        edges = np.append(np.flatnonzero(starts | too_wide), len(at))
        _decode_runs(np.exp(heights[at]), edges, sizes**-left, sizes**-right, forest)
        widths[at[~starts]] = (forest[:, 0] + forest[:, 1])[~starts]
    return from_heights(levels * _LEVEL_STEP + widths, opens)


@compiled
def _decode_runs(odds: Floats, edges: Ints, left: Floats, right: Floats, forest: Forest) -> None:
    """Replaces the forest's nodes inside each run of units, which lies between two `edges`."""
    size = MAX_UNITS + 1
    rows, columns = np.zeros((size, size), np.float32), np.zeros((size, size), np.float32)
    chart, spare = empty_chart(MAX_UNITS).view(np.int32), spare_rows(MAX_UNITS).view(np.int32)
    backward = np.ascontiguousarray(left[::-1]), np.ascontiguousarray(right[::-1])
    cuts = np.arange(len(odds) + 1)
    for run in range(len(edges) - 1):
        first, end = edges[run], edges[run + 1]
        if end - first > 2:
            _marginals(odds[first:end], left, right, *backward, rows, columns, chart)
            solve(chart, spare, cuts[first : end + 1], forest)


@compiled(fastmath=True)
def _marginals(
    odds: Floats,
    left: Floats,
    right: Floats,
    left_backward: Floats,
    right_backward: Floats,
    rows: Floats,
    columns: Floats,
    chart: Ints,
) -> None:
    """Fills the chart, widest spans first: a span is a left or right child of a wider one.

    `rows[i, j]` and `columns[j, i]` both hold a span's marginal over the sum of its splits' odds,
    so that every inner loop runs along memory, with unsigned indices, and is vectorised.
    """
    n, u = len(odds), np.uint64
    for width in range(n, 1, -1):
        for i in range(n - width + 1):
            j = i + width
            as_left = as_right = total = np.float32(0)
            for step in range(u(n - j)):
                as_left += rows[i, u(j + 1) + step] * right[step]
            for start in range(u(i)):
                as_right += columns[j, start] * left_backward[u(MAX_UNITS - i) + start]
            for step in range(u(width - 1)):
                shape = left[step] * right_backward[u(MAX_UNITS - width + 1) + step]
                total += odds[u(i + 1) + step] * shape
            marginal = np.float32(width == n) + as_right * odds[i] * right[width - 1]
            if j < n:
                marginal += as_left * odds[j] * left[width - 1]
            chart[width, i] = np.int32(marginal * np.float32(_ONE))
            rows[i, j] = columns[j, i] = marginal / total
