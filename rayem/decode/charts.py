"""Hierarchical decoding, as a list of charts that do not depend on one another.

A chart's units are the EDUs of a sentence, the sentences of a paragraph or the paragraphs of a
document. The tree inside a unit adds the same score to every tree above it, so all levels are
decoded at once, and only spans of whole units are ever scored.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rayem.core.batch import DOCUMENT, EDU, PARAGRAPH, SENTENCE, Floats, Ints
from rayem.core.forest import Forest


class Charts(NamedTuple):
    """Chart c has its units between the positions `cuts[first[c] : first[c] + units[c] + 1]`."""

    cuts: Ints
    first: Ints
    units: Ints  # at least 2
    document: Ints  # position k of document d is boundary k + d: each document has one extra


def charts(opens: Ints, *, sentences: bool = True, paragraphs: bool = True) -> Charts:
    """The charts of a batch. A kind of boundary that is switched off does not limit spans."""
    levels = [EDU, *[SENTENCE] * sentences, *[PARAGRAPH] * paragraphs, DOCUMENT]
    opens = np.append(opens, DOCUMENT)
    cuts, first, units = [], [], []
    base = 0
    for unit, whole in pairwise(levels):
        positions = np.flatnonzero(opens >= unit)
        edges = np.flatnonzero(opens[positions] >= whole)
        sizes = np.diff(edges)
        cuts.append(positions)
        first.append(base + edges[:-1][sizes > 1])
        units.append(sizes[sizes > 1])
        base += len(positions)
    all_cuts, all_first = np.concatenate(cuts), np.concatenate(first)
    document = np.searchsorted(np.flatnonzero(opens == DOCUMENT), all_cuts[all_first], "right") - 1
    return Charts(all_cuts, all_first, np.concatenate(units), document)


class Bonuses(NamedTuple):
    """What a span earns beside the network's score."""

    locality: float  # divided by the span's number of EDUs
    forests: Ints  # [trees, EDUs + 1, 2], with a last row of zeros
    weights: Floats  # [trees] earned by each span of that forest


def bonuses(edus: int, locality: float, trees: Sequence[tuple[Forest, float]] = ()) -> Bonuses:
    forests = np.zeros((len(trees), edus + 1, 2), np.int32)
    for k, (forest, _) in enumerate(trees):
        forests[k, :edus] = forest
    return Bonuses(float(locality), forests, np.array([w for _, w in trees], np.float32))
