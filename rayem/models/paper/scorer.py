"""The score of chosen spans: s(i, j) = w · dropout(relu(g[j] - g[i] + bias)).

The MLP's first layer is linear, so it is applied once for each boundary and not for each span: g[k]
= Wf·f[k-1] - Wb·b[k], over the BiLSTM's forward and backward states. That is exact.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled

POOL = 1 << 14  # So many dropout factors are drawn for a batch: see `masks`.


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
        return _Fused.apply(g, self.bias, self.weight, i, j, *masks(len(i), g.shape[1], share))

    def plain(self, g: Tensor, i: Ints, j: Ints, dropout: float) -> Tensor:
        start, end = (torch.as_tensor(rows, device=g.device) for rows in (i, j))
        hidden = (g.index_select(0, end) - g.index_select(0, start) + self.bias).relu()
        return nn.functional.dropout(hidden, dropout) @ self.weight


def masks(spans: int, width: int, share: float) -> tuple[Floats, Ints]:
    """A pool of fresh dropout factors, and where in it each span's `width` of them begin.

    A draw for every unit of every span would cost more than the scores.
    """
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    pool = (rng.random(POOL + width, np.float32) >= share) * np.float32(1 / (1 - share))
    return pool, rng.integers(POOL, size=spans)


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


@compiled(fastmath={"reassoc", "contract", "nsz"})
def _forward(
    g: Floats, bias: Floats, weight: Floats, i: Ints, j: Ints, pool: Floats, at: Ints
) -> Floats:
    zero = np.float32(0)
    scores = np.empty(len(i), np.float32)
    for s in range(len(i)):
        total, start, end, first = zero, i[s], j[s], np.uint64(at[s])
        for h in range(np.uint64(len(weight))):
            total += weight[h] * max(g[end, h] - g[start, h] + bias[h], zero) * pool[first + h]
        scores[s] = total
    return scores


@compiled(fastmath={"contract", "nsz"})
def _backward(
    g: Floats, bias: Floats, weight: Floats, i: Ints, j: Ints, pool: Floats, at: Ints, outer: Floats
) -> tuple[Floats, Floats, Floats]:
    zero = np.float32(0)
    as_start, as_end, d_weight = np.zeros_like(g), np.zeros_like(g), np.zeros_like(weight)
    for s in range(len(i)):
        start, end, scale, first = i[s], j[s], outer[s], np.uint64(at[s])
        if scale == 0:  # only in negatives that are beaten by their margin
            continue
        for h in range(np.uint64(len(weight))):
            hidden, factor = g[end, h] - g[start, h] + bias[h], scale * pool[first + h]
            passed = factor if hidden > 0 else zero
            d_weight[h] += passed * hidden
            as_start[start, h] += passed
            as_end[end, h] += passed
    return (as_end - as_start) * weight, as_end.sum(0) * weight, d_weight
