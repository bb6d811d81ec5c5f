"""Documents laid end to end in the lanes of a [steps, lanes] grid, with next to no padding.

An empty cell before and after each document resets the LSTM (see `encoder.py`), so a lane holds
several documents. Padding each to the longest wastes work, and packed sequences make the
backward pass slower.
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


def grids(document_edus: Ints, budget: int, step_cost: float) -> Iterator[Grid]:
    """Consecutive documents in grids of about `budget` cells.

    `step_cost` is what one step costs beside its cells, in cells. It sets the number of lanes.
    """
    total = int(document_edus[-1])
    marks = np.linspace(0, total, max(1, round(total / budget)) + 1)
    edges = np.unique(np.searchsorted(document_edus, marks))
    for first, end in pairwise(edges.tolist()):
        yield _grid(document_edus[first:end], np.diff(document_edus[first : end + 1]), step_cost)


def _grid(starts: Ints, lengths: Ints, step_cost: float) -> Grid:
    cells = lengths + 1
    full = int(cells.sum() // cells.max())  # more lanes than this cannot all be filled
    counts = [full + 1] if step_cost > full else range(max(1, full - 3), full + 2)
    options = []
    for count in sorted({min(count, len(cells)) for count in counts}):
        lane, step = deal(cells, count)
        steps = int((step + cells).max()) + 1
        options.append((steps * (count + step_cost), count, steps, lane, step))
    _, lanes, steps, lane, step = min(options, key=lambda option: option[0])
    edus = np.full(steps * lanes, -1)
    edus[ranges(step + 1, lengths) * lanes + np.repeat(lane, lengths)] = ranges(starts, lengths)
    return Grid(lanes, edus, ranges(step, cells) * lanes + np.repeat(lane, cells))
