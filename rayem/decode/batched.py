"""CKY over many charts at once in plain torch, for a GPU. A chart is [start, end]."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Ints

CELLS = 1 << 24  # of the charts that are filled together


def similar_charts(units: Ints, device: torch.device) -> Iterator[tuple[Tensor, int]]:
    """Groups of charts within a factor of two in size, each with the units of its largest."""
    sizes = np.ceil(np.log2(units))
    for size in np.unique(sizes):
        members = np.flatnonzero(sizes == size)
        most = int(units[members].max())
        for group in torch.as_tensor(members, device=device).split(max(1, CELLS // most**2)):
            yield group, most


def _children(chart: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Two views, [chart, start, split]: the left and right children of the spans of a width."""
    count, side, _ = chart.shape
    shape = (count, side - width, width - 1)
    left = chart.as_strided(shape, (side * side, side + 1, 1), 1)
    return left, chart.as_strided(shape, (side * side, side + 1, side), side + width)


def best_nodes(chart: Tensor, units: Tensor) -> tuple[Tensor, Tensor]:
    """For each inner gap of each chart, the start and end of the best tree's node split there."""
    side = chart.shape[1]
    splits = torch.zeros_like(chart, dtype=torch.int64)
    for width in range(2, side):
        left, right = _children(chart, width)
        best, k = (left + right).max(2)  # the first of equal maxima
        chart.diagonal(width, 1, 2).add_(best)
        splits.diagonal(width, 1, 2).copy_(k + torch.arange(1, side - width + 1, device=k.device))
    # Every gap walks down from the root, all at once, until it meets the node that splits at it.
    gap = torch.arange(1, side - 1, device=chart.device).minimum(units[:, None] - 1)
    start, end = torch.zeros_like(gap), units[:, None].expand_as(gap)
    for _ in range(side - 3):
        split = splits.flatten(1).gather(1, start * side + end)
        start, end = torch.where(split < gap, split, start), torch.where(split > gap, split, end)
    return start, end


def reach(cuts: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """Those nodes as rows of a forest. `cuts` has the positions between each chart's units."""
    split = cuts[:, 1:-1]
    return torch.stack([split - cuts.gather(1, start), cuts.gather(1, end) - split], 2).int()
