"""One direction of an LSTM over many documents, compiled for a CPU, with no padding.

Every array has a row for each boundary. An EDU's input is in the row of the boundary before it, and
its state goes to the boundary on its far side. The state where a document is entered stays zero.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from rayem.core.balance import deal
from rayem.core.batch import Floats, Ints, offsets, ranges
from rayem.decode.compiling import compiled
from rayem.decode.panels import ROWS, pack
from rayem.decode.vector import LANES, load_part, sigmoid, store_part, tanh
from rayem.models.paper.matmul import add_products, product


def schedule(lengths: Ints) -> Ints:
    """[steps, ROWS] the rows of the EDUs that each step takes, then -1 for each idle lane."""
    lane, step = deal(lengths, ROWS)
    lane = np.argsort(np.argsort(-np.bincount(lane, lengths), kind="stable"))[lane]
    steps = np.full(((step + lengths).max(), ROWS), -1)
    rows = ranges(offsets(lengths + 1)[:-1], lengths)
    steps[ranges(step, lengths), np.repeat(lane, lengths)] = rows
    return steps


def lstm(inputs: Tensor, steps: Ints, reverse: int, *weights: Tensor) -> Tensor:
    """[boundaries, width] states. `weights` are one direction's four of a `torch.nn.LSTM`."""
    w_x, w_h, bias_x, bias_h = weights
    ordered = steps[::-1].copy() if reverse else steps
    return _Recurrence.apply(product(inputs, w_x.T), w_h, bias_x + bias_h, ordered, reverse)


class _Recurrence(torch.autograd.Function):
    """`gates` is the inputs' part in the gates' sums, and is overwritten."""

    @staticmethod
    def forward(ctx: Any, gates: Tensor, w_h: Tensor, bias: Tensor, *order: Any) -> Tensor:
        h, c = (torch.zeros(len(gates), w_h.shape[1]) for _ in range(2))
        *arrays, weight = (tensor.detach().numpy() for tensor in (gates, h, c, bias[None], w_h))
        _forward(*arrays, pack(weight.T), *order)
        ctx.save_for_backward(gates.detach(), h, c, w_h)
        ctx.order = order
        return h

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        (gates, h, c, w_h), (steps, reverse) = ctx.saved_tensors, ctx.order
        d_h = outer[0].clone(memory_format=torch.contiguous_format)
        _backward(gates.numpy(), d_h.numpy(), c.numpy(), pack(w_h.detach().numpy()), *ctx.order)
        gates.numpy()[np.bincount(steps[steps >= 0], minlength=len(gates)) == 0] = 0
        d_w_h = product(gates[:-1].T, h[reverse : len(h) - 1 + reverse])
        return gates, d_w_h, gates.sum(0), None, None


@compiled
def _forward(
    gates: Floats, h: Floats, c: Floats, bias: Floats, panels: Floats, steps: Ints, reverse: int
) -> None:
    """`gates` comes as the inputs' part in them, and is left activated, for the backward pass."""
    width = h.shape[1]
    for rows in steps:
        count = _count(rows)
        add_products(gates, 0, h, reverse, rows, count, panels)
        for row in rows[:count]:
            for gate in range(4):
                for j in range(gate * width, (gate + 1) * width, LANES):
                    n = (gate + 1) * width - j
                    x = load_part(gates, row, j, n) + load_part(bias, 0, j, n)
                    store_part(gates, row, j, n, tanh(x) if gate == 2 else sigmoid(x))
        for row in rows[:count]:
            for j in range(0, width, LANES):
                n, (i, f, g, o) = width - j, _gates(gates, row, j, width)
                cell = f * load_part(c, row + reverse, j, n) + i * g
                store_part(c, row + 1 - reverse, j, n, cell)
                store_part(h, row + 1 - reverse, j, n, o * tanh(cell))


@compiled
def _backward(
    gates: Floats, d_h: Floats, c: Floats, panels: Floats, steps: Ints, reverse: int
) -> None:
    """Turns the activated `gates` into the gradients of their sums."""
    width, d_c = c.shape[1], np.zeros(c.shape, np.float32)
    for rows in steps[::-1]:
        count = _count(rows)
        for row in rows[:count]:
            before, after = row + reverse, row + 1 - reverse
            for j in range(0, width, LANES):
                n, (i, f, g, o) = width - j, _gates(gates, row, j, width)
                shown, d_state = tanh(load_part(c, after, j, n)), load_part(d_h, after, j, n)
                d_cell = load_part(d_c, after, j, n) + d_state * o * (1 - shown * shown)
                d_forget = d_cell * load_part(c, before, j, n)
                store_part(d_c, before, j, n, d_cell * f)
                store_part(gates, row, j, n, d_cell * g * i * (1 - i))
                store_part(gates, row, j + width, n, d_forget * f * (1 - f))
                store_part(gates, row, j + 2 * width, n, d_cell * i * (1 - g * g))
                store_part(gates, row, j + 3 * width, n, d_state * shown * o * (1 - o))
        add_products(d_h, reverse, gates, 0, rows, count, panels)


@compiled
def _gates(gates: Floats, row: int, j: int, width: int) -> tuple[Any, Any, Any, Any]:
    """The input, forget, cell and output gates of the units from j on."""
    return (
        load_part(gates, row, j, width - j),
        load_part(gates, row, j + width, width - j),
        load_part(gates, row, j + 2 * width, width - j),
        load_part(gates, row, j + 3 * width, width - j),
    )


@compiled
def _count(rows: Ints) -> int:
    count = 0
    for row in rows:
        count += row >= 0
    return count
