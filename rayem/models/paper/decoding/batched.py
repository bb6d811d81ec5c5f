"""Span scoring in plain torch, for a GPU without Triton."""

import torch
from torch import Tensor

from rayem.decode.batched import best_nodes, reach, similar_charts
from rayem.decode.charts import Charts
from rayem.models.paper.decoding.bonuses import Bonuses


def decode(g: Tensor, bias: Tensor, weight: Tensor, charts: Charts, bonuses: Bonuses) -> Tensor:
    """Like `cpu.decode`, on the device of `g`. The documents' first rows are left zero."""
    all_cuts, first, units, document, forests, weights = (
        torch.as_tensor(array, device=g.device) for array in (*charts, *bonuses[1:])
    )
    forest = g.new_zeros((forests.shape[1] - 1, 2), dtype=torch.int32)
    for group, n in similar_charts(charts.units, g.device):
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
        real = steps[:, 1:-1] < units[group, None]
        forest[cuts[:, 1:-1][real]] = reach(cuts, *best_nodes(chart, units[group]))[real]
    return forest
