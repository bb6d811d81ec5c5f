"""Compiled loops for the layers that numpy would take many passes over, or many small steps for."""

from typing import Any

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.decode.panels import COLUMNS, IN_A_ROW, ROWS, VECTORS, times_panel
from rayem.decode.vector import LANES, load, load_part, repeat, sigmoid, store, store_part, tanh

EPSILON = 1e-5  # as in `torch.nn.LayerNorm`
BLOCK = 4 * ROWS  # rows that meet all the panels while they are in the cache


@compiled(forceinline=True)
def load_up_to(x: Floats, row: int, j: int, count: int) -> Any:
    """Like `load_part`, which on Arm takes one lane at a time, and so is avoided if it can be."""
    return load(x, row, j) if count >= LANES else load_part(x, row, j, count)


@compiled(forceinline=True)
def _store_up_to(x: Floats, row: int, j: int, count: int, vector: Any) -> None:
    if count >= LANES:
        store(x, row, j, vector)
    else:
        store_part(x, row, j, count, vector)


@compiled
def linear(x: Floats, panels: Floats, bias: Floats) -> Floats:
    """x @ weight + bias, for a packed weight and a bias of one row."""
    out = np.empty((len(x), bias.shape[1]), np.float32)
    for block in range(0, len(x), BLOCK):
        for p in range(len(panels)):
            for first in range(block, min(block + BLOCK, len(x)), ROWS):
                if first + ROWS <= len(x):  # With a constant count, the loops are unrolled.
                    _write_rows(x, first, ROWS, panels, p, bias, out)
                else:
                    _write_rows(x, first, len(x) - first, panels, p, bias, out)
    return out


@compiled(inline="always")
def _write_rows(
    x: Floats, first: int, count: int, panels: Floats, p: int, bias: Floats, out: Floats
) -> None:
    sums = times_panel(x, first, IN_A_ROW, count, panels, p)
    for v in range(VECTORS):
        j = p * COLUMNS + v * LANES
        left = out.shape[1] - j
        own = load_up_to(bias, 0, j, left)
        for r in range(ROWS):
            if r < count:
                _store_up_to(out, first + r, j, left, sums[r * VECTORS + v] + own)


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def layer_norm(x: Floats, weight: Floats, bias: Floats) -> Floats:
    out, width = np.empty_like(x), x.shape[1]
    for row in range(len(x)):
        total = squares = np.float32(0)
        for j in range(width):
            total += x[row, j]
        mean = np.float32(total / width)
        for j in range(width):
            squares += (x[row, j] - mean) * (x[row, j] - mean)
        scale = np.float32(1 / np.sqrt(squares / width + EPSILON))
        for j in range(width):
            out[row, j] = (x[row, j] - mean) * scale * weight[j] + bias[j]
    return out


@compiled(error_model="numpy")
def run_means(x: Floats, edges: Ints) -> Floats:
    out = np.zeros((len(edges) - 1, x.shape[1]), np.float32)
    for run, mean in enumerate(out):
        for row in range(edges[run], edges[run + 1]):
            for j in range(len(mean)):
                mean[j] += x[row, j]
        mean /= np.float32(edges[run + 1] - edges[run])
    return out


@compiled
def running_sums(x: Floats) -> Floats:
    out = np.zeros((len(x) + 1, x.shape[1]))
    for row in range(len(x)):
        for j in range(x.shape[1]):
            out[row + 1, j] = out[row, j] + x[row, j]
    return out


@compiled
def lstm(gates: Floats, recurrent: Floats, edges: Ints, step: int) -> Floats:
    """Each document's states, forwards for a `step` of 1 and backwards for -1.

    `gates` is the inputs' part in the four gates' sums, and `recurrent` is [state, four gates].
    """
    width = len(recurrent)
    states, cell = np.empty((len(gates), width), np.float32), np.empty((1, width), np.float32)
    for document in range(len(edges) - 1):
        first = edges[document] if step > 0 else edges[document + 1] - 1
        cell[:] = 0
        for row in range(first, first + step * (edges[document + 1] - edges[document]), step):
            for j in range(0, width, LANES):
                n = width - j
                enter, keep, new, leave = _four(gates, row, j, width)
                for k in range(width if row != first else 0):
                    before = repeat(states, row - step, k)
                    a, b, c, d = _four(recurrent, k, j, width)
                    enter, keep = enter + before * a, keep + before * b
                    new, leave = new + before * c, leave + before * d
                memory = sigmoid(keep) * load_up_to(cell, 0, j, n) + sigmoid(enter) * tanh(new)
                _store_up_to(cell, 0, j, n, memory)
                _store_up_to(states, row, j, n, sigmoid(leave) * tanh(memory))
    return states


@compiled(inline="always")
def _four(gates: Floats, row: int, j: int, width: int) -> tuple[Any, Any, Any, Any]:
    """A vector from each of the four gates."""
    n = width - j
    a, b = load_up_to(gates, row, j, n), load_up_to(gates, row, width + j, n)
    return a, b, load_up_to(gates, row, 2 * width + j, n), load_up_to(gates, row, 3 * width + j, n)
