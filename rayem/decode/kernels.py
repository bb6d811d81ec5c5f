"""Triton kernels: CKY and the walk back, with one program a chart.

Chart c lies at `base[c]` in one buffer, as `units` rows of `units` cells: row `width - 1`,
column `start`. Loops are `while` loops, which Triton's interpreter can run on loaded bounds.
"""

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from rayem.core.batch import Ints

# For charts up to so many units: a tile's splits and starts, and the warps that work on it.
TILES = ((8, 8, 8, 1), (32, 16, 32, 2), (128, 32, 64, 8), (1 << 30, 64, 128, 16))


def best_trees(scores: Tensor) -> Tensor:
    """[documents, n, 2] best trees, where span [i, j) of document d scores `scores[d, i, j]`."""
    count, n = len(scores), scores.shape[1] - 1
    steps = torch.arange(n, device=scores.device)
    cells = scores[:, steps[None], (steps[None] + steps[:, None] + 1).clamp(max=n)].contiguous()
    cells[:, 0] = 0
    cuts = torch.arange(count * n + 1, device=scores.device)
    first = cuts[:-1:n].contiguous()
    forest = scores.new_zeros((count, n, 2), dtype=torch.int32)
    forest[:, 0, 1] = n
    solve(cells, first * n, cuts, first, torch.full_like(first, n), np.full(count, n), forest)
    return forest


def solve(
    cells: Tensor,
    bases: Tensor,
    cuts: Tensor,
    first: Tensor,
    units: Tensor,
    sizes: Ints,
    forest: Tensor,
) -> None:
    """Fill every chart and write its best tree. `sizes` is the host's copy of `units`."""
    splits = torch.empty_like(cells, dtype=torch.int32)
    smallest = 2
    for largest, tile_splits, tile_starts, warps in TILES:
        members = np.flatnonzero((sizes >= smallest) & (sizes <= largest))
        if len(members):
            _solve[(len(members),)](
                cells, splits, torch.as_tensor(members, device=cells.device), bases, cuts, first,
                units, forest, tile_splits, tile_starts, num_warps=warps,
            )  # fmt: skip
        smallest = largest + 1


@triton.jit
def _solve(
    cells: tl.tensor,
    all_splits: tl.tensor,
    members: tl.tensor,
    bases: tl.tensor,
    all_cuts: tl.tensor,
    first: tl.tensor,
    units: tl.tensor,
    forest: tl.tensor,
    SPLITS: tl.constexpr,
    STARTS: tl.constexpr,
) -> None:
    c = tl.load(members + tl.program_id(0))
    n, base = tl.load(units + c).to(tl.int32), tl.load(bases + c)
    chart, splits, cuts = cells + base, all_splits + base, all_cuts + tl.load(first + c)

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
                score = tl.load(chart + (k - 1) * n + i[None, :], valid, float("-inf"))
                score += tl.load(chart + (width - k - 1) * n + i[None, :] + k, valid, 0.0)
                where = tl.where(score > best, k, where)
                best = tl.maximum(score, best)
                low += SPLITS
            top = tl.max(best, 0)
            leftmost = tl.min(tl.where(best == top[None, :], where, width - 1), 0)
            cell = (width - 1) * n + i
            own = tl.load(chart + cell, inside, 0.0)
            tl.debug_barrier()  # several threads hold a cell: all read it before one writes it
            tl.store(chart + cell, own + top, inside)
            tl.store(splits + cell, i + leftmost, inside)
            block += STARTS
        tl.debug_barrier()
        width += 1

    # Every gap walks down from the root until it meets the node that splits at it.
    block = 1
    while block < n:
        gap = tl.minimum(block + tl.arange(0, STARTS), n - 1)
        start = tl.zeros_like(gap)
        end = start + n
        split = tl.load(splits + (end - start - 1) * n + start)
        while tl.max(tl.abs(split - gap), 0) > 0:
            start = tl.where(split < gap, split, start)
            end = tl.where(split > gap, split, end)
            split = tl.load(splits + (end - start - 1) * n + start)
        at = tl.load(cuts + gap)
        tl.store(forest + 2 * at, (at - tl.load(cuts + start)).to(tl.int32))
        tl.store(forest + 2 * at + 1, (tl.load(cuts + end) - at).to(tl.int32))
        block += STARTS
