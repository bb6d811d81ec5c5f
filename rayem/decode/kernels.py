"""Triton kernels for span marginals and CKY, with one program a chart.

This second CKY keeps the scores on the card. On an H100, for charts of 128 and 256 units, it was 62
to 107 times as fast as torch-struct on the same card, with the same trees.

A buffer has one value for each of `charts.cells`. Loops are `while` loops, which Triton's
interpreter can run on loaded bounds.
"""

from typing import Any

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from rayem.decode.charts import Charts, cell_offsets
from rayem.decode.gpu import to_device

# For charts up to so many units: a tile's splits and starts, and the warps that work on it.
TILES = ((8, 8, 8, 1), (32, 16, 32, 2), (128, 32, 64, 8), (1 << 30, 64, 128, 16))
# These stand for -inf and 0, and keep sums finite.
LOWEST, TINY = tl.constexpr(-1e30), tl.constexpr(1e-30)


def for_each_chart(kernel: Any, charts: Charts, *tensors: Tensor) -> None:
    """A program gets a row of three numbers: its chart, the chart's units and its first cell."""
    sizes, smallest = charts.units, 2
    rows = np.stack([np.arange(len(sizes)), sizes, cell_offsets(charts)[:-1]], 1)
    for largest, splits, starts, warps in TILES:
        members = rows[(sizes >= smallest) & (sizes <= largest)]
        if len(members):
            given = to_device(members, tensors[0].device)
            with torch.cuda.device_of(given):  # Triton launches on the current card.
                kernel[(len(members),)](given, *tensors, splits, starts, num_warps=warps)
        smallest = largest + 1


@triton.jit
def cell(units: tl.tensor, start: tl.tensor, width: tl.tensor) -> tl.tensor:
    """A span's place in its chart."""
    return (width - 1) * (2 * units - width + 2) // 2 + start


@triton.jit
def marginals(
    rows: tl.tensor,
    all_left: tl.tensor,
    all_right: tl.tensor,
    all_weights: tl.tensor,
    all_marginals: tl.tensor,
    SPLITS: tl.constexpr,
    STARTS: tl.constexpr,
) -> None:
    """Widest spans first, each adds up what its possible parents pass to it.

    A span's weight is the log of its marginal, less the log of the sum of its splits' odds.
    """
    row = rows + 3 * tl.program_id(0)
    n, base = tl.load(row + 1).to(tl.int32), tl.load(row + 2)
    left, right, weights = all_left + base, all_right + base, all_weights + base

    width = n
    while width > 0:
        block = 0
        while block + width <= n:
            starts = block + tl.arange(0, STARTS)
            i, inside = starts[None, :], starts + width <= n
            as_left = tl.load(left + cell(n, i, width), inside[None, :], 0.0)
            as_right = tl.load(right + cell(n, i, width), inside[None, :], 0.0)
            shares = tl.zeros((SPLITS, STARTS), tl.float32)
            low = 1
            while low + width <= n:
                k = low + tl.arange(0, SPLITS)[:, None]  # the width of the span's sibling
                after, before = i + width + k <= n, (k <= i) & inside[None, :]
                parent = tl.load(weights + cell(n, i, width + k), after, float("-inf"))
                sibling = tl.load(right + cell(n, i + width, k), after, 0.0)
                shares += tl.exp(parent + as_left + sibling)
                parent = tl.load(weights + cell(n, i - k, width + k), before, float("-inf"))
                sibling = tl.load(left + cell(n, i - k, k), before, 0.0)
                shares += tl.exp(parent + sibling + as_right)
                low += SPLITS
            marginal = tl.sum(shares, 0) + tl.where(width == n, 1.0, 0.0)

            top = tl.full((STARTS,), LOWEST, tl.float32)
            odds = tl.zeros((STARTS,), tl.float32)  # over exp(top)
            low = 1
            while low < width:
                k = low + tl.arange(0, SPLITS)[:, None]
                valid = (k < width) & inside[None, :]
                score = tl.load(left + cell(n, i, k), valid, float("-inf"))
                score += tl.load(right + cell(n, i + k, width - k), valid, 0.0)
                higher = tl.maximum(top, tl.max(score, 0))
                odds = odds * tl.exp(top - higher) + tl.sum(tl.exp(score - higher[None, :]), 0)
                top = higher
                low += SPLITS
            weight = tl.log(tl.maximum(marginal, TINY) / tl.maximum(odds, 1.0)) - top
            tl.store(weights + cell(n, starts, width), weight, inside)
            tl.store(all_marginals + base + cell(n, starts, width), marginal, inside)
            block += STARTS
        tl.debug_barrier()
        width -= 1


@triton.jit
def cky(
    rows: tl.tensor,
    scores: tl.tensor,
    all_splits: tl.tensor,
    all_cuts: tl.tensor,
    first: tl.tensor,
    forest: tl.tensor,
    SPLITS: tl.constexpr,
    STARTS: tl.constexpr,
) -> None:
    """Overwrites the scores with CKY's sums, and writes the best tree into the forest."""
    row = rows + 3 * tl.program_id(0)
    c, n, base = tl.load(row), tl.load(row + 1).to(tl.int32), tl.load(row + 2)
    chart, splits, cuts = scores + base, all_splits + base, all_cuts + tl.load(first + c)

    width = 2
    while width <= n:
        block = 0
        while block + width <= n:
            i = block + tl.arange(0, STARTS)
            inside = i + width <= n
            best = tl.full((SPLITS, STARTS), float("-inf"), tl.float32)
            where = tl.full((SPLITS, STARTS), 1, tl.int32)
            low = 1
            while low < width:
                k = low + tl.arange(0, SPLITS)[:, None]
                valid = (k < width) & inside[None, :]
                score = tl.load(chart + cell(n, i[None, :], k), valid, float("-inf"))
                score += tl.load(chart + cell(n, i[None, :] + k, width - k), valid, 0.0)
                where = tl.where(score > best, k, where)
                best = tl.maximum(score, best)
                low += SPLITS
            top = tl.max(best, 0)
            leftmost = tl.min(tl.where(best == top[None, :], where, width - 1), 0)
            span = cell(n, i, width)
            own = tl.load(chart + span, inside, 0.0)
            tl.debug_barrier()  # several threads hold a cell: all read it before one writes it
            tl.store(chart + span, own + top, inside)
            tl.store(splits + span, i + leftmost, inside)
            block += STARTS
        tl.debug_barrier()
        width += 1

    # Every gap walks down from the root until it meets the node that splits at it.
    block = 1
    while block < n:
        gap = tl.minimum(block + tl.arange(0, STARTS), n - 1)
        start = tl.zeros_like(gap)
        end = start + n
        split = tl.load(splits + cell(n, start, end - start))
        while tl.max(tl.abs(split - gap), 0) > 0:
            start = tl.where(split < gap, split, start)
            end = tl.where(split > gap, split, end)
            split = tl.load(splits + cell(n, start, end - start))
        at = tl.load(cuts + gap)
        tl.store(forest + 2 * at, (at - tl.load(cuts + start)).to(tl.int32))
        tl.store(forest + 2 * at + 1, (tl.load(cuts + end) - at).to(tl.int32))
        block += STARTS
