"""Matrix products on a CPU: large ones by the quicker BLAS, and those of a few rows by our own."""

from typing import Any

import torch
from llvmlite.binding import get_host_cpu_name
from torch import Tensor

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.decode.panels import COLUMNS, ROWS, VECTORS, times_panel
from rayem.decode.vector import LANES, load_part, store_part

# Torch's BLAS is Intel's. It beats numpy's on Intel's processors, and trails it on AMD's.
BY_NUMPY = get_host_cpu_name().startswith("znver")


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


@compiled
def add_products(
    out: Floats, out_shift: int, a: Floats, shift: int, rows: Ints, count: int, panels: Floats
) -> None:
    """out[row + out_shift] += a[row + shift] @ b for the first `count` of the ROWS `rows`."""
    for p in range(len(panels)):
        sums = times_panel(a, shift, rows, count, panels, p)
        for r in range(ROWS):
            if r < count:
                for v in range(VECTORS):
                    i, j = rows[r] + out_shift, p * COLUMNS + v * LANES
                    total = sums[r * VECTORS + v] + load_part(out, i, j, out.shape[1] - j)
                    store_part(out, i, j, out.shape[1] - j, total)
