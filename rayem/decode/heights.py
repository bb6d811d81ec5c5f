"""The tree that always splits a span at its highest gap."""

import numpy as np

from rayem.core.batch import DOCUMENT, Floats, Ints
from rayem.core.forest import Forest
from rayem.decode.compiling import compiled


def from_heights(heights: Floats, opens: Ints) -> Forest:
    """`heights[k]` belongs to the gap before EDU k. Of equal gaps, the leftmost is split first."""
    return _from_heights(np.where(opens == DOCUMENT, np.inf, heights.astype(np.float64)))


@compiled
def _from_heights(heights: Floats) -> Forest:
    n = len(heights)
    forest = np.zeros((n, 2), np.int32)
    unclosed = np.empty(n, np.int64)  # gaps whose node has not ended yet, highest first
    top = 0
    for k in range(n + 1):
        height = heights[k] if k < n else np.inf
        while top and (heights[unclosed[top - 1]] < height or height == np.inf):
            top -= 1
            forest[unclosed[top], 1] = k - unclosed[top]
        if k < n:
            forest[k, 0] = k - unclosed[top - 1] if top else 0
            unclosed[top] = k
            top += 1
    return forest
