"""An activated sum of table rows, which on a CPU takes one pass over memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor, nn

from rayem.core.batch import Floats, Ints


def relu_of_sum(first: Tensor, bias: Tensor, rows: Tensor, tables: Sequence[Tensor]) -> Tensor:
    """relu(first + bias + the sum over three tables k of tables[k][rows[:, k]]), in `first`."""
    if first.is_cpu:
        return _Fused.apply(first, bias, rows, *tables)
    return plain(first, bias, rows, tables)


def plain(first: Tensor, bias: Tensor, rows: Tensor, tables: Sequence[Tensor]) -> Tensor:
    for k, table in enumerate(tables):
        first += nn.functional.embedding(rows[:, k], table)
    return first.add_(bias).relu_()


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, first: Tensor, bias: Tensor, rows: Tensor, *tables: Tensor) -> Tensor:
        _forward(*(tensor.detach().numpy() for tensor in (first, bias, rows, *tables)))
        ctx.mark_dirty(first)
        ctx.save_for_backward(first, rows)
        ctx.shapes = [table.shape for table in tables]
        return first

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        out, rows = ctx.saved_tensors
        d_first, d_tables = torch.empty_like(out), [torch.zeros(shape) for shape in ctx.shapes]
        tensors = outer[0].contiguous(), out, rows, d_first, *d_tables
        _backward(*(tensor.detach().numpy() for tensor in tensors))
        return d_first, d_first.sum(0), None, *d_tables


@njit(cache=True)
def _forward(first: Floats, bias: Floats, rows: Ints, a: Floats, b: Floats, c: Floats) -> None:
    for n in range(len(first)):
        i, j, k = rows[n, 0], rows[n, 1], rows[n, 2]
        out, x, y, z = first[n], a[i], b[j], c[k]
        for h in range(len(bias)):
            out[h] = max(out[h] + bias[h] + x[h] + y[h] + z[h], np.float32(0))


@njit(cache=True)
def _backward(outer: Floats, out: Floats, rows: Ints, d_first: Floats, *tables: Floats) -> None:
    for n in range(len(out)):
        given, active, passed = outer[n], out[n], d_first[n]
        for h in range(len(passed)):
            passed[h] = given[h] if active[h] > 0 else 0
        for k in range(len(tables)):
            row = tables[k][rows[n, k]]
            for h in range(len(passed)):
                row[h] += passed[h]
