"""The binary trees of a batch, as one array with a row for each EDU.

Every gap between two EDUs is the split point of exactly one node. Row k holds how far that node
reaches from the gap before EDU k, as `(back, ahead)`: its span is `[k - back, k + ahead)`. The
first row of a document of n EDUs holds `(0, n)`.

The rows are relative, so forests are sliced and joined like any other per-EDU array, and a span
is looked up in constant time: it is the root, or a child of the node at one of its two ends.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rayem.core.batch import DOCUMENT, Ints
from rayem.core.tree import Span

Forest = NDArray[np.int32]  # [EDUs, 2]

# Nuclearity goes beside a forest as one int8 a row: an index into this, unused in first rows.
NUCLEARITY = ("NS", "SN", "NN")


def unsplit(opens: Ints) -> Forest:
    """A forest with only its documents' first rows filled in."""
    forest = np.zeros((len(opens), 2), np.int32)
    starts = np.flatnonzero(opens == DOCUMENT)
    forest[starts, 1] = np.diff(starts, append=len(opens))
    return forest


def nodes(forest: Forest) -> tuple[Ints, Ints, Ints]:
    """The start, split point and end of every inner node, in the order of the split points."""
    split = np.flatnonzero(forest[:, 0])
    return split - forest[split, 0], split, split + forest[split, 1]


def preorder(forest: Forest) -> tuple[Ints, Ints, Ints]:
    """Like `nodes`, with each parent before its children and left children before right ones."""
    start, split, end = nodes(forest)
    order = np.argsort(start * len(forest) - split, kind="stable")
    return start[order], split[order], end[order]


def holds(forest: Forest, start: Ints, end: Ints) -> NDArray[np.bool_]:
    """Which of these spans are nodes of the forest."""
    width = end - start
    found: NDArray[np.bool_] = forest[start, 1] == width
    return found | (forest[end % max(len(forest), 1), 0] == width)


def rows_of(forest: Forest, other: Forest) -> Ints:
    """For each of `nodes(other)`, the row of the forest's node with the same span, or else -1."""
    (start, split, end), (first, _, last) = nodes(forest), nodes(other)
    rows = find_spans(start, end, first, last)
    return np.where(rows < 0, -1, np.append(split, 0)[rows])


def find_spans(start: Ints, end: Ints, wanted_start: Ints, wanted_end: Ints) -> Ints:
    """The place of each wanted span among the spans from `start` to `end`, or else -1."""
    keys, wanted = (
        a.astype(np.int64) << 32 | b for a, b in ((start, end), (wanted_start, wanted_end))
    )
    order = np.append(np.argsort(keys), -1)
    places = order[np.searchsorted(keys[order[:-1]], wanted)]
    return np.where(np.append(keys, -1)[places] == wanted, places, -1)


def from_spans(spans: Sequence[Span], edus: int) -> Forest:
    """One document's rows, from nested spans in any order. Wider nodes branch to the right."""
    tree = np.zeros((edus, 2), np.int32)
    tree[0, 1] = edus
    pending = sorted({(0, edus), *map(tuple, spans), *((k, k + 1) for k in range(edus))},
                     key=lambda span: (span[0], -span[1]))  # fmt: skip
    parents: list[list[int]] = []  # [where its latest child starts, its end]
    for start, end in pending:
        if not 0 <= start < end <= edus:
            raise ValueError(f"[{start}, {end}) is no span of {edus} EDUs")
        while parents and parents[-1][1] <= start:
            parents.pop()
        if parents:
            sibling, limit = parents[-1]
            if end > limit:
                raise ValueError(f"span [{start}, {end}) crosses another")
            if start > sibling:
                tree[start] = start - sibling, limit - start
                parents[-1][0] = start
        parents.append([start, end])
    return tree
