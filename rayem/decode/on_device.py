"""Span marginals and CKY in plain torch, over many charts at once, for scores that are on a GPU.

`marginals.py` and `cky.py` do the same on a CPU. Scores have one value for each of `cells`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Ints, offsets
from rayem.core.forest import Forest, unsplit
from rayem.decode.batched import best_nodes, children, reach, similar_charts
from rayem.decode.charts import Charts


class _Padded(NamedTuple):
    """Charts of similar size, each laid out as [start, end] in a square of the largest's side."""

    members: Tensor
    units: Tensor
    cell: Tensor  # [charts, side, side] the place of each span among the cells
    real: Tensor  # likewise: whether there is such a span

    def spread(self, scores: Tensor) -> Tensor:
        return scores[self.cell] * self.real


def span_marginals(left: Tensor, right: Tensor, charts: Charts) -> Tensor:
    """A span [i, j) splits at k with the probability softmax(left[i, k] + right[k, j])."""
    found = torch.empty_like(left)
    for group in _padded(charts, left.device):
        as_left, as_right = group.spread(left), group.spread(right)
        chances = torch.zeros_like(as_left)
        chances[torch.arange(len(chances), device=left.device), 0, group.units] = 1
        for width in range(chances.shape[1] - 1, 1, -1):
            splits = (children(as_left, width)[0] + children(as_right, width)[1]).softmax(2)
            shares = splits * chances.diagonal(width, 1, 2)[:, :, None]
            for side in children(chances, width):
                side.add_(shares)
        found[group.cell[group.real]] = chances[group.real]
    return found


def best_trees(scores: Tensor, charts: Charts, opens: Ints) -> Forest:
    """The trees whose spans' scores have the largest sum. They come back in one copy."""
    forest = torch.as_tensor(unsplit(opens), device=scores.device)
    all_cuts, first = (torch.as_tensor(a, device=scores.device) for a in charts[:2])
    for group in _padded(charts, scores.device):
        chart = group.spread(scores)
        chart.diagonal(1, 1, 2).zero_()  # Every tree has the same leaves.
        steps = torch.arange(chart.shape[1], device=scores.device).minimum(group.units[:, None])
        cuts = all_cuts[first[group.members, None] + steps]
        real = steps[:, 1:-1] < group.units[:, None]
        forest[cuts[:, 1:-1][real]] = reach(cuts, *best_nodes(chart, group.units))[real]
    return forest.cpu().numpy()


def _padded(charts: Charts, device: torch.device) -> Iterator[_Padded]:
    sizes = charts.units.astype(np.int64)
    all_units, bases = (
        torch.as_tensor(array, device=device)
        for array in (sizes, offsets(sizes * (sizes + 1) // 2))
    )
    for members, most in similar_charts(sizes, device):
        start = torch.arange(most + 1, device=device)[:, None]
        end, n = start.T, all_units[members, None, None]
        narrower = end - start - 1  # So many widths come before a span's own.
        cell = bases[members, None, None] + narrower * n - narrower * (narrower - 1) // 2 + start
        real = (start < end) & (end <= n)
        yield _Padded(members, all_units[members], cell * real, real)
