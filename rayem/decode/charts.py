"""Hierarchical decoding, as a list of charts that do not depend on one another.

A chart's units are the EDUs of a sentence, the sentences of a paragraph or the paragraphs of a
document. The tree inside a unit adds the same score to every tree above it, so all levels are
decoded at once, and only spans of whole units are ever scored.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rayem.core.batch import (
    DOCUMENT,
    EDU,
    PARAGRAPH,
    SENTENCE,
    Flags,
    Floats,
    Ints,
    offsets,
    ranges,
)
from rayem.core.forest import Forest, find_spans, holds, nodes

BEYOND_CHART = 0.3  # the probability given to a span that is too wide for a chart


class Charts(NamedTuple):
    """Chart c has its units between the positions `cuts[first[c] : first[c] + units[c] + 1]`."""

    cuts: Ints
    first: Ints
    units: Ints  # at least 2
    document: Ints  # position k of document d is boundary k + d: each document has one extra


def charts(opens: Ints, *, sentences: bool = True, paragraphs: bool = True) -> Charts:
    """The charts of a batch. A kind of boundary that is switched off does not limit spans."""
    levels = [EDU, *[SENTENCE] * sentences, *[PARAGRAPH] * paragraphs, DOCUMENT]
    closed = np.append(opens, DOCUMENT)
    return _joined(
        opens, [_level(closed, unit, closed >= whole) for unit, whole in pairwise(levels)]
    )


def bounded_charts(opens: Ints, outline: Forest, most: int) -> tuple[Charts, Flags]:
    """Charts of sentences and of documents, with none of over `most` units.

    The rows that are flagged keep their nodes of `outline`, whose sentences must be subtrees.
    """
    start, split, end = nodes(outline)
    sentences = np.append(0, np.cumsum(opens >= SENTENCE))
    fixed = np.zeros(len(opens), bool)
    inside = opens[split] == EDU
    fixed[split] = np.where(inside, end - start, sentences[end] - sentences[start]) > most
    closed, cut = np.append(opens, DOCUMENT), np.append(fixed, False)
    below = _level(closed, EDU, cut | (closed >= SENTENCE))
    above = _level(closed, SENTENCE, cut | (closed == DOCUMENT))
    return _joined(opens, [below, above]), fixed


class Cells(NamedTuple):
    """Every span of whole units, chart by chart, then by width, then by start."""

    start: Ints  # in EDUs, as is the end
    end: Ints
    width: Ints  # in units
    document: Ints


def cells(charts: Charts) -> Cells:
    chart = np.repeat(np.arange(len(charts.units)), charts.units)  # for each width of each chart
    widths = ranges(np.ones_like(charts.units), charts.units)
    counts = charts.units[chart] - widths + 1
    first, width = ranges(charts.first[chart], counts), np.repeat(widths, counts)
    document = np.repeat(charts.document[chart], counts)
    return Cells(charts.cuts[first], charts.cuts[first + width], width, document)


def cell_offsets(charts: Charts) -> Ints:
    """Each chart's first cell, then the number of cells."""
    return offsets(charts.units * (charts.units + 1) // 2)


def of_nodes(
    probabilities: Floats, allowed: Charts, spans: Cells, forest: Forest, opens: Ints
) -> Floats:
    """From the cells' probabilities, those of `nodes(forest)`. Sentences and roots are certain."""
    chosen = holds(forest, spans.start, spans.end) & (spans.width > 1)
    chosen[cell_offsets(allowed)[1:] - 1] = False  # A chart takes its own root for granted.
    start, split, end = nodes(forest)
    places = find_spans(spans.start[chosen], spans.end[chosen], start, end)
    closed = np.append(opens, DOCUMENT)
    unit = np.where(opens[split] < SENTENCE, SENTENCE, DOCUMENT)
    whole = (closed[start] >= unit) & (closed[end] >= unit)
    return np.where(whole, 1, np.append(probabilities[chosen], BEYOND_CHART)[places])


def _level(opens: Ints, unit: int, breaks: Flags) -> tuple[Ints, Ints]:
    """The positions between units of this kind, and which of them end a chart."""
    positions = np.flatnonzero(opens >= unit)
    return positions, np.flatnonzero(breaks[positions])


def _joined(opens: Ints, levels: Sequence[tuple[Ints, Ints]]) -> Charts:
    cuts, first, units = [], [], []
    base = 0
    for positions, edges in levels:
        sizes = np.diff(edges)
        cuts.append(positions)
        first.append(base + edges[:-1][sizes > 1])
        units.append(sizes[sizes > 1])
        base += len(positions)
    all_cuts, all_first = np.concatenate(cuts), np.concatenate(first)
    document = np.searchsorted(np.flatnonzero(opens == DOCUMENT), all_cuts[all_first], "right") - 1
    return Charts(all_cuts, all_first, np.concatenate(units), document)
