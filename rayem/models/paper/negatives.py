"""Random negative trees, and the distinct spans of many trees."""

import numpy as np

from rayem.core.batch import EDU, Floats, Ints
from rayem.decode.compiling import compiled


def random_trees(
    opens: Ints, document_edus: Ints, count: int, unbounded_share: float, rng: np.random.Generator
) -> Ints:
    """[count, EDUs, 2] forests: `X_X_BU` trees for a share of the documents, else `BU_X_BU`."""
    unbounded = rng.random((count, len(document_edus) - 1)) < unbounded_share
    return _merge_at_random(opens, document_edus, unbounded, rng.random((count, len(opens))))


@compiled
def _merge_at_random(opens: Ints, document_edus: Ints, unbounded: Ints, draws: Floats) -> Ints:
    """Merging a random adjacent pair until one is left is closing the gaps in a random order."""
    count, n = draws.shape
    forests = np.zeros((count, n, 2), np.int32)
    gaps = np.empty(n, np.int64)
    before, after = np.empty(n + 1, np.int64), np.empty(n + 1, np.int64)  # the nearest open gaps
    for d in range(len(document_edus) - 1):
        first, end = document_edus[d], document_edus[d + 1]
        within = np.flatnonzero(opens[first:end] == EDU) + first
        between = np.flatnonzero(opens[first + 1 : end] != EDU) + first + 1
        total = end - first - 1
        for t in range(count):
            forests[t, first, 1] = end - first
            gaps[: len(within)] = within
            gaps[len(within) : total] = between
            for k in range(first + 1, end):
                before[k], after[k] = k - 1, k + 1
            for step in range(total):
                limit = total if unbounded[t, d] or step >= len(within) else len(within)
                pick = step + int(draws[t, first + step] * (limit - step))
                k = gaps[pick]
                gaps[pick] = gaps[step]
                i, j = before[k], after[k]
                forests[t, k, 0], forests[t, k, 1] = k - i, j - k
                after[i], before[j] = j, i
    return forests


@compiled
def distinct_spans(forests: Ints, document_edus: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Each distinct span's document, start and end, and which of them each forest's rows hold.

    A document's first row is given its root once more, in all of its trees alike.
    """
    count, n, _ = forests.shape
    spans = np.empty((3, count * n), np.int64)
    index = np.empty((count, n), np.int64)
    side = np.diff(document_edus).max() + 1
    seen = np.zeros((side, side), np.int32)  # 1 + a span's number; stale below `earlier`
    found = 0
    for d in range(len(document_edus) - 1):
        first, earlier = document_edus[d], found
        for k in range(first, document_edus[d + 1]):
            for t in range(count):
                i, j = k - forests[t, k, 0], k + forests[t, k, 1]
                if seen[i - first, j - i] <= earlier:
                    spans[0, found], spans[1, found], spans[2, found] = d, i, j
                    found += 1
                    seen[i - first, j - i] = found
                index[t, k] = seen[i - first, j - i] - 1
    return spans[0, :found], spans[1, :found], spans[2, :found], index
