"""A Triton kernel that scores spans straight into the charts of `decode.kernels`."""

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from rayem.core.batch import ranges
from rayem.decode.charts import Charts, cell_offsets
from rayem.decode.gpu import to_device
from rayem.decode.kernels import cell, solve
from rayem.models.paper.decoding.bonuses import Bonuses


def decode(g: Tensor, bias: Tensor, weight: Tensor, charts: Charts, bonuses: Bonuses) -> Tensor:
    """Like `cpu.decode`, on the device of `g`. The documents' first rows are left zero."""
    base = cell_offsets(charts)
    # One program scores the spans that start at one unit. The root is in every tree.
    rows = np.where(charts.units > 2, charts.units - 1, 0)
    row_chart, row_start = np.repeat(np.arange(len(rows)), rows), ranges(np.zeros_like(rows), rows)
    *places, forests, weights = (
        to_device(array, g.device) for array in (base, *charts, row_chart, row_start, *bonuses[1:])
    )

    cells = g.new_zeros(int(base[-1]))
    if len(row_chart):
        with torch.cuda.device_of(g):
            _score[(len(row_chart),)](
                cells, *places, g.contiguous(), bias, weight, bonuses.locality, forests, weights,
                forests.shape[1], len(weights), g.shape[1], triton.next_power_of_2(g.shape[1]), 8,
                num_warps=1,
            )  # fmt: skip
    return solve(cells, charts, forests.shape[1] - 1)


@triton.jit(do_not_specialize=["forest_rows"])
def _score(
    cells: tl.tensor,
    bases: tl.tensor,
    all_cuts: tl.tensor,
    first: tl.tensor,
    units: tl.tensor,
    document: tl.tensor,
    row_chart: tl.tensor,
    row_start: tl.tensor,
    g: tl.tensor,
    bias: tl.tensor,
    weight: tl.tensor,
    locality: tl.tensor,
    forests: tl.tensor,
    weights: tl.tensor,
    forest_rows: tl.tensor,
    TREES: tl.constexpr,
    HIDDEN: tl.constexpr,
    PADDED: tl.constexpr,
    SPANS: tl.constexpr,
) -> None:
    c, start = tl.load(row_chart + tl.program_id(0)), tl.load(row_start + tl.program_id(0))
    n, shift = tl.load(units + c), tl.load(document + c)
    cuts, chart = all_cuts + tl.load(first + c), cells + tl.load(bases + c)
    h = tl.arange(0, PADDED)
    i = tl.load(cuts + start)
    left = tl.load(g + (i + shift) * HIDDEN + h, h < HIDDEN, 0.0)
    offset, scale = tl.load(bias + h, h < HIDDEN, 0.0), tl.load(weight + h, h < HIDDEN, 0.0)
    block = start + 2
    while block <= n:
        end = block + tl.arange(0, SPANS)
        j = tl.load(cuts + tl.minimum(end, n))
        right = tl.load(g + (j + shift)[:, None] * HIDDEN + h[None, :], h[None, :] < HIDDEN, 0.0)
        hidden = tl.maximum(right - left[None, :] + offset[None, :], 0.0)
        score = tl.sum(hidden * scale[None, :], 1) + locality / (j - i).to(tl.float32)
        for t in tl.static_range(TREES):
            tree = forests + t * forest_rows * 2
            held = (tl.load(tree + 2 * i + 1) == j - i) | (tl.load(tree + 2 * j) == j - i)
            score += tl.where(held, tl.load(weights + t), 0.0)
        tl.store(chart + cell(n, start, end - start), score, end <= n)
        block += SPANS
