"""CKY over many charts at once in plain torch, for a GPU without Triton."""

import numpy as np
import torch
from torch import Tensor

from rayem.decode.charts import Bonuses, Charts

CELLS = 1 << 24  # of the charts that are filled together


def decode(g: Tensor, bias: Tensor, weight: Tensor, charts: Charts, bonuses: Bonuses) -> Tensor:
    """Like `cky.decode`, on the device of `g`. The documents' first rows are left zero."""
    all_cuts, first, units, document, forests, weights = (
        torch.as_tensor(array, device=g.device) for array in (*charts, *bonuses[1:])
    )
    forest = g.new_zeros((forests.shape[1] - 1, 2), dtype=torch.int32)
    sizes = np.ceil(np.log2(charts.units))  # charts within a factor of two are padded together
    for size in np.unique(sizes):
        members = np.flatnonzero(sizes == size)
        n = int(charts.units[members].max())
        for group in torch.as_tensor(members, device=g.device).split(max(1, CELLS // n**2)):
            steps = torch.arange(n + 1, device=g.device).minimum(units[group, None])
            cuts = all_cuts[first[group, None] + steps]  # [charts, n + 1]
            ends = g[cuts + document[group, None]]
            chart = g.new_zeros(len(group), n + 1, n + 1)  # [charts, start, end]
            for width in range(2, n):
                i, j = cuts[:, :-width], cuts[:, width:]
                scores = (ends[:, width:] - ends[:, :-width] + bias).relu_() @ weight
                held = (forests[:, i, 1] == j - i) | (forests[:, j, 0] == j - i)
                scores += bonuses.locality / (j - i).clamp(min=1)
                scores += (held * weights[:, None, None]).sum(0)
                chart.diagonal(width, 1, 2).copy_(scores)
            start, end = best_nodes(chart, units[group])
            real = steps[:, 1:-1] < units[group, None]
            split = cuts[:, 1:-1]
            reach = torch.stack([split - cuts.gather(1, start), cuts.gather(1, end) - split], 2)
            forest[split[real]] = reach[real].int()
    return forest


def best_nodes(chart: Tensor, units: Tensor) -> tuple[Tensor, Tensor]:
    """For each inner gap of each chart, the start and end of the best tree's node split there."""
    count, side, _ = chart.shape
    splits = torch.zeros_like(chart, dtype=torch.int64)
    for width in range(2, side):
        shape = (count, side - width, width - 1)
        left = chart.as_strided(shape, (side * side, side + 1, 1), 1)
        right = chart.as_strided(shape, (side * side, side + 1, side), side + width)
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
