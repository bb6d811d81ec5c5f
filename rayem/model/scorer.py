"""The score of chosen spans: s(i, j) = w · dropout(relu(g[j] - g[i] + bias))."""

from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn

from rayem.core.batch import Floats, Ints

Draws = NDArray[np.uint16]  # [spans, hidden]; a unit is dropped where its draw is under the bar


class SpanScorer(nn.Module):
    """The paper's last bias is left out: every tree has as many spans, so it cancels."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.bias = nn.Parameter(torch.zeros(width))
        self.weight = nn.Parameter(torch.empty(width).uniform_(-(width**-0.5), width**-0.5))

    def forward(self, g: Tensor, i: Ints, j: Ints) -> Tensor:
        """`i` and `j` are rows of `g`."""
        share = self.dropout if self.training else 0.0
        if g.is_cuda:
            return self.plain(g, i, j, share)
        weight = self.weight / (1 - share)
        dropped = draws(len(i), len(weight)), np.uint16(share * 2**16)
        return _Fused.apply(g, self.bias, weight, i, j, *dropped)

    def plain(self, g: Tensor, i: Ints, j: Ints, dropout: float) -> Tensor:
        start, end = (torch.as_tensor(rows, device=g.device) for rows in (i, j))
        hidden = (g.index_select(0, end) - g.index_select(0, start) + self.bias).relu()
        return nn.functional.dropout(hidden, dropout) @ self.weight


def draws(spans: int, width: int) -> Draws:
    """Seeded from torch's generator, which is itself far too slow for a draw per hidden unit."""
    bits = np.random.SFC64(int(torch.randint(2**62, ())))
    words = bits.random_raw(-(-spans * width // 4))
    return words.view(np.uint16)[: spans * width].reshape(spans, width)


class _Fused(torch.autograd.Function):
    """Never holds the [spans, hidden] activations: the backward pass computes them again."""

    @staticmethod
    def forward(ctx: Any, g: Tensor, bias: Tensor, weight: Tensor, *spans: Any) -> Tensor:
        ctx.arguments = (*(tensor.detach().numpy() for tensor in (g, bias, weight)), *spans)
        return torch.from_numpy(_forward(*ctx.arguments))

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        gradients = _backward(*ctx.arguments, outer[0].contiguous().numpy())
        return (*map(torch.from_numpy, gradients), None, None, None, None)


@njit(cache=True, fastmath={"reassoc", "contract", "nsz"})
def _forward(
    g: Floats, bias: Floats, weight: Floats, i: Ints, j: Ints, draws: Draws, bar: int
) -> Floats:
    zero = np.float32(0)
    scores = np.empty(len(i), np.float32)
    for s in range(len(i)):
        total, start, end = zero, i[s], j[s]
        for h in range(len(weight)):
            hidden = max(g[end, h] - g[start, h] + bias[h], zero)
            total += weight[h] * (hidden if draws[s, h] >= bar else zero)
        scores[s] = total
    return scores


@njit(cache=True, fastmath={"contract", "nsz"})
def _backward(
    g: Floats, bias: Floats, weight: Floats, i: Ints, j: Ints, draws: Draws, bar: int, outer: Floats
) -> tuple[Floats, Floats, Floats]:
    zero = np.float32(0)
    as_start, as_end, d_weight = np.zeros_like(g), np.zeros_like(g), np.zeros_like(weight)
    for s in range(len(i)):
        start, end, scale = i[s], j[s], outer[s]
        if scale == 0:  # only in negatives that are beaten by their margin
            continue
        for h in range(len(weight)):
            hidden = g[end, h] - g[start, h] + bias[h]
            passed = scale if (hidden > 0) & (draws[s, h] >= bar) else zero
            d_weight[h] += passed * hidden
            as_start[start, h] += passed
            as_end[end, h] += passed
    return (as_end - as_start) * weight, as_end.sum(0) * weight, d_weight
