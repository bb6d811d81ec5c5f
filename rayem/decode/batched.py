"""CKY over many charts at once in plain torch, for a GPU without Triton."""

import torch
from torch import Tensor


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
