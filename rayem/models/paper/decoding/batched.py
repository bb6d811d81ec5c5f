"""Span scoring in plain torch, for a GPU without Triton."""

import numpy as np
import torch
from torch import Tensor

from rayem.decode.batched import best_nodes
from rayem.decode.charts import Charts
from rayem.models.paper.decoding.bonuses import Bonuses

CELLS = 1 << 24  # of the charts that are filled together


def decode(g: Tensor, bias: Tensor, weight: Tensor, charts: Charts, bonuses: Bonuses) -> Tensor:
    """Like `cpu.decode`, on the device of `g`. The documents' first rows are left zero."""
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
