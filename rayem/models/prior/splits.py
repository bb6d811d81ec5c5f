"""The tree with the most correct spans to be expected, when the heights of gaps are uncertain.

A span of units `[i, j)` is taken to split at gap k with a chance proportional to

    exp(height[k]) * (k - i) ** -left * (j - k) ** -right

The chance that each span is a node follows from the root down, and CKY finds the tree whose
spans' chances have the largest sum. That is far better than taking the likeliest split.
"""

import numpy as np
from numba import njit

from rayem.core.batch import DOCUMENT, EDU, Floats, Ints
from rayem.core.forest import Forest
from rayem.decode.heights import from_heights

# The chart is cubic, so a run of more units than this is first cut at its highest gaps.
MAX_UNITS = 96
_MAX_HEIGHT = 20.0  # keeps every product of chances within float32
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
        greedy = from_heights(heights[at], np.where(starts, DOCUMENT, EDU))
        reach = greedy[:, 0] + greedy[:, 1]
        edges = np.append(np.flatnonzero(starts | (reach > MAX_UNITS)), len(at))
        _chart_runs(np.exp(heights[at]), edges, sizes**-left, sizes**-right, reach)
        widths[at[~starts]] = reach[~starts]
    return from_heights(levels * _LEVEL_STEP + widths, opens)


@njit(cache=True)
def _chart_runs(odds: Floats, edges: Ints, left: Floats, right: Floats, widths: Ints) -> None:
    """Sets `widths`, for each gap inside a run, to the units under the node that splits there."""
    size = MAX_UNITS + 1
    rows, columns = np.zeros((size, size), np.float32), np.zeros((size, size), np.float32)
    chances = np.zeros((size, size), np.float32)
    backward = np.ascontiguousarray(left[::-1]), np.ascontiguousarray(right[::-1])
    pending = np.empty((size, 2), np.int64)
    for run in range(len(edges) - 1):
        first, n = edges[run], edges[run + 1] - edges[run]
        if n > 2:
            _chances(odds[first : first + n], left, right, *backward, rows, columns, chances)
            _best_tree(n, chances, rows, columns, pending, widths[first : first + n])


@njit(cache=True, fastmath=True)
def _chances(
    odds: Floats,
    left: Floats,
    right: Floats,
    left_backward: Floats,
    right_backward: Floats,
    rows: Floats,
    columns: Floats,
    chances: Floats,
) -> None:
    """Sets `chances[i, j]`, widest spans first: a span is a left or right child of a wider one.

    `rows[i, j]` and `columns[j, i]` both hold a span's chance over the sum of its splits' odds, so
    that every inner loop runs along memory, with unsigned indices, and is vectorised.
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
            chance = np.float32(width == n) + as_right * odds[i] * right[width - 1]
            if j < n:
                chance += as_left * odds[j] * left[width - 1]
            chances[i, j] = chance
            rows[i, j] = columns[j, i] = chance / total


@njit(cache=True)
def _best_tree(
    n: int, chances: Floats, rows: Floats, columns: Floats, pending: Ints, widths: Ints
) -> None:
    """CKY in fixed point: the maximum of integers is vectorised, and ties are exact."""
    best, mirror, u = rows.view(np.int32), columns.view(np.int32), np.uint64
    for i in range(n):
        best[i, i + 1] = mirror[i + 1, i] = 0
    for width in range(2, n + 1):
        for i in range(n - width + 1):
            j, top = i + width, np.int32(0)
            for k in range(u(i + 1), u(j)):
                top = max(top, np.int32(best[i, k] + mirror[j, k]))
            best[i, j] = mirror[j, i] = top + np.int32(chances[i, j] * np.float32(2**20))
    pending[0, 0], pending[0, 1], waiting = 0, n, 1
    while waiting:
        waiting -= 1
        i, j = pending[waiting, 0], pending[waiting, 1]
        split = i + 1
        for k in range(i + 2, j):
            if best[i, k] + mirror[j, k] > best[i, split] + mirror[j, split]:
                split = k
        widths[split] = j - i
        for start, end in ((i, split), (split, j)):
            if end - start > 1:
                pending[waiting, 0], pending[waiting, 1] = start, end
                waiting += 1
