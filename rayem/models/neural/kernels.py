"""Compiled loops for the layers that numpy would take many passes over, or many small steps for."""

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.decode.vector import LANES, load_part, sigmoid, store_part, tanh

EPSILON = 1e-5  # as in `torch.nn.LayerNorm`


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


@compiled(fastmath={"reassoc", "contract"})
def lstm(gates: Floats, recurrent: Floats, edges: Ints, step: int) -> Floats:
    """Each document's states, forwards for a `step` of 1 and backwards for -1.

    `gates` is the inputs' part in the four gates' sums, and is overwritten.
    """
    width = recurrent.shape[1]
    states, cell = np.empty((len(gates), width), np.float32), np.empty((1, width), np.float32)
    for document in range(len(edges) - 1):
        first = edges[document] if step > 0 else edges[document + 1] - 1
        cell[:] = 0
        for row in range(first, first + step * (edges[document + 1] - edges[document]), step):
            if row != first:
                before = states[row - step]
                for gate in range(4 * width):
                    total = np.float32(0)
                    for j in range(width):
                        total += recurrent[gate, j] * before[j]
                    gates[row, gate] += total
            for j in range(0, width, LANES):
                n = width - j
                enter = sigmoid(load_part(gates, row, j, n))
                keep = sigmoid(load_part(gates, row, width + j, n))
                new = tanh(load_part(gates, row, 2 * width + j, n))
                leave = sigmoid(load_part(gates, row, 3 * width + j, n))
                memory = keep * load_part(cell, 0, j, n) + enter * new
                store_part(cell, 0, j, n, memory)
                store_part(states, row, j, n, leave * tanh(memory))
    return states
