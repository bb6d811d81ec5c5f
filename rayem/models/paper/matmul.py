"""Matrix products on a CPU: large ones by the quicker BLAS, and those of a few rows by our own."""

from typing import Any

import torch
from llvmlite.binding import get_host_cpu_name
from torch import Tensor

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.decode.vector import (
    LANES,
    MANY_REGISTERS,
    load,
    load_part,
    registers,
    repeat,
    store_part,
)

# Torch's BLAS is Intel's. It beats numpy's on Intel's processors, and trails it on AMD's.
BY_NUMPY = get_host_cpu_name().startswith("znver")

# A tile of ROWS by COLUMNS results is summed in registers.
ROWS, VECTORS = 6, 4 if MANY_REGISTERS else 1
COLUMNS = VECTORS * LANES


def product(a: Tensor, b: Tensor) -> Tensor:
    """a @ b, on any device."""
    return _ByNumpy.apply(a, b) if BY_NUMPY and a.is_cpu else a @ b


class _ByNumpy(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor) -> Tensor:
        ctx.save_for_backward(a, b)
        return torch.from_numpy(a.detach().numpy() @ b.detach().numpy())

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, Tensor]:
        a, b = ctx.saved_tensors
        # `b` is a transposed weight, and its gradient comes out in the weight's own layout.
        d_a = product(outer[0], b.T) if ctx.needs_input_grad[0] else None
        return d_a, product(outer[0].T, a).T


def pack(b: Floats) -> Floats:
    """A right operand as [panels, rows, COLUMNS], filled up with zeros.

    A BLAS does this in every call, which for a few rows costs as much as the product itself.
    """
    panels = torch.zeros(-(-b.shape[1] // COLUMNS), len(b), COLUMNS).numpy()  # torch aligns it
    for panel, first in zip(panels, range(0, b.shape[1], COLUMNS), strict=True):
        columns = b[:, first : first + COLUMNS]
        panel[:, : columns.shape[1]] = columns
    return panels


@compiled
def add_products(
    out: Floats, out_shift: int, a: Floats, shift: int, rows: Ints, count: int, panels: Floats
) -> None:
    """out[row + out_shift] += a[row + shift] @ b for the first `count` of the ROWS `rows`."""
    for p in range(len(panels)):
        panel, sums, right = panels[p], registers(0), registers(0)
        for k in range(len(panel)):
            for v in range(VECTORS):
                right[v] = load(panel, k, v * LANES)
            for r in range(ROWS):
                if r < count:
                    left = repeat(a, rows[r] + shift, k)
                    for v in range(VECTORS):
                        sums[r * VECTORS + v] = sums[r * VECTORS + v] + left * right[v]
        for r in range(ROWS):
            if r < count:
                for v in range(VECTORS):
                    i, j = rows[r] + out_shift, p * COLUMNS + v * LANES
                    total = sums[r * VECTORS + v] + load_part(out, i, j, out.shape[1] - j)
                    store_part(out, i, j, out.shape[1] - j, total)
