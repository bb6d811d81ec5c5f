"""The paper's decoder: CKY over `s(i, j) = weight · relu(g[j] - g[i] + bias)` and two bonuses."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Floats, Ints
from rayem.core.forest import Forest, holds, unsplit
from rayem.decode import cky, gpu
from rayem.decode.charts import Charts, cells
from rayem.decode.cky import columns, empty_chart, solve, spare_rows
from rayem.decode.compiling import compiled
from rayem.decode.vector import LANES, load, maximum, registers, repeat, store
from rayem.models.paper.scorer import SpanScorer

SPANS_AT_ONCE = 1 << 19  # A GPU scores so many spans at a time, which bounds its memory.


class Bonuses(NamedTuple):
    """What a span earns in decoding, beside the network's score."""

    locality: float  # Every span earns this, divided by its number of EDUs.
    favoured: Forest
    bonus: float  # Each span of `favoured` earns this.


@torch.no_grad()
def decode(scorer: SpanScorer, g: Tensor, opens: Ints, charts: Charts, bonuses: Bonuses) -> Forest:
    """The best trees, without dropout. `g` has a row for each boundary: see `Encoder`."""
    if not len(charts.units):
        return unsplit(opens)
    return (decode_on_gpu if g.is_cuda else decode_on_cpu)(scorer, g, opens, charts, bonuses)


def decode_on_gpu(
    scorer: SpanScorer, g: Tensor, opens: Ints, charts: Charts, bonuses: Bonuses
) -> Forest:
    """Torch scores every span. Without Triton, the scores come to the CPU for CKY."""
    start, end, width, document = cells(charts)
    earned = bonuses.locality / (end - start) + bonuses.bonus * holds(bonuses.favoured, start, end)
    parts = np.array_split(np.stack([start, end]) + document, len(start) // SPANS_AT_ONCE + 1, 1)
    scores = torch.cat([scorer.plain(g, i, j, dropout=0.0) for i, j in parts])
    scores += gpu.to_device(earned.astype(np.float32), g.device)
    scores *= gpu.to_device(width > 1, g.device)
    if not gpu.has_triton():
        return cky.best_trees(scores.cpu().numpy(), charts, opens)
    from rayem.decode import on_device

    return on_device.best_trees(scores, charts, opens)


def decode_on_cpu(
    scorer: SpanScorer, g: Tensor, opens: Ints, charts: Charts, bonuses: Bonuses
) -> Forest:
    """Scores go straight into each chart, since holding them all would cost more than CKY does."""
    forest, layer = unsplit(opens), torch.stack([scorer.bias, scorer.weight])
    _decode(g.detach().numpy(), layer.detach().numpy(), *charts, *bonuses, forest)
    return forest


@compiled
def _score(chart: Floats, ends: Floats, units: int, layer: Floats) -> None:
    """`ends` is g at the chart's cuts, as [hidden, cuts]. `layer` holds the bias and the weight."""
    for start in range(0, units - 1, LANES):
        for first in range(2, min(units - start + 1, units), 4):  # the root is in every tree
            sums = registers(0)
            for h in range(len(ends)):
                left = load(ends, h, start) - repeat(layer, 0, h)
                for r in range(4):
                    hidden = maximum(0, load(ends, h, start + first + r) - left)
                    sums[r] = sums[r] + repeat(layer, 1, h) * hidden
            for r in range(4):
                if first + r < units:
                    store(chart, first + r, start, sums[r])


@compiled(error_model="numpy")
def _decode(
    g: Floats,
    layer: Floats,
    all_cuts: Ints,
    first: Ints,
    units: Ints,
    document: Ints,
    locality: float,
    favoured: Forest,
    bonus: float,
    forest: Forest,
) -> None:
    room, spare = empty_chart(units.max()).ravel(), spare_rows(units.max())
    ends = np.zeros((g.shape[1], columns(units.max())), np.float32)
    for c in range(len(units)):
        n, shift = units[c], document[c]
        cuts = all_cuts[first[c] : first[c] + n + 1]
        chart = room[: (n + 1) * columns(n)].reshape(n + 1, columns(n))
        if c:
            chart[:] = 0
        for k in range(n + 1 if n > 2 else 0):
            row = g[cuts[k] + shift]
            for h in range(len(row)):
                ends[h, k] = row[h]
        _score(chart, ends, n, layer)
        for width in range(2, n):
            scores, starts, stops = chart[width], cuts[: n - width + 1], cuts[width:]
            for k in range(len(starts)):
                scores[k] += np.float32(locality) / np.float32(stops[k] - starts[k])
            for k in range(len(starts) if bonus else 0):
                i, j = starts[k], stops[k]
                if favoured[i, 1] == j - i or (j < len(favoured) and favoured[j, 0] == j - i):
                    scores[k] += np.float32(bonus)
        solve(chart, spare, cuts, forest)
