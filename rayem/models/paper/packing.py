"""Documents laid end to end in the lanes of a [steps, lanes] grid, with next to no padding.

An empty cell before and after each document resets the LSTM (see `encoder.py`), so a lane holds
several documents.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rayem.core.balance import deal
from rayem.core.batch import Ints, ranges


class Grid(NamedTuple):
    """Cells are counted row by row. Boundary k of a document is at the cell before its EDU k."""

    lanes: int
    edus: Ints  # [cells] the EDU in each cell; -1 in an empty one
    boundaries: Ints  # [EDUs + documents] the cell of each boundary, in the documents' order


def runs(document_edus: Ints, budget: int) -> Iterator[Ints]:
    """Consecutive documents of about `budget` EDUs in all, as parts of `document_edus`."""
    total = int(document_edus[-1])
    marks = np.linspace(0, total, max(1, round(total / budget)) + 1)
    for first, end in pairwise(np.unique(np.searchsorted(document_edus, marks)).tolist()):
        yield document_edus[first : end + 1]


def grid(edges: Ints) -> Grid:
    """Steps are what a GPU waits for, so there are about as few as the longest document allows."""
    lengths = np.diff(edges)
    cells = lengths + 1
    lanes = min(int(cells.sum() // cells.max()) + 1, len(cells))
    lane, step = deal(cells, lanes)
    edus = np.full((int((step + cells).max()) + 1) * lanes, -1)
    edus[ranges(step + 1, lengths) * lanes + np.repeat(lane, lengths)] = np.arange(*edges[[0, -1]])
    return Grid(lanes, edus, ranges(step, cells) * lanes + np.repeat(lane, cells))
