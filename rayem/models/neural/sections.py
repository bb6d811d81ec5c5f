"""A very long document is parsed in sections, which bounds the network's memory."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rayem.core.batch import DOCUMENT, SENTENCE, Batch, Ints
from rayem.core.labelled import LabelledTrees, Parsed, nuclearity_of
from rayem.models.prior.headings import gap_levels

SECTION_WORDS = 120_000


def parse_in_sections(batch: Batch, parse: Callable[[Batch], Parsed]) -> Parsed:
    """A document's sections branch to the right."""
    if len(batch) > 1 and np.diff(batch.edu_tokens[batch.document_edus]).max() > SECTION_WORDS:
        alone = (batch.take(np.array([k])) for k in range(len(batch)))
        return Parsed.join([parse_in_sections(each, parse) for each in alone])
    cuts = _cuts(batch)
    if not len(cuts):
        return parse(batch)
    opens = batch.opens.copy()
    opens[cuts] = DOCUMENT
    sections = replace(batch, opens=opens, ids=())
    parsed, trees = Parsed.join([parse(sections.take(np.array([k]))) for k in range(len(sections))])
    joins, opens = parsed.document_edus[1:-1], parsed.opens.copy()
    opens[joins] = batch.opens[cuts]
    trees.labels.codes[joins] = _joining_label(trees)
    trees.forest[0, 1] = len(opens)
    trees.forest[joins] = np.stack([np.diff(joins, prepend=0), len(opens) - joins], 1)
    return Parsed(replace(parsed, opens=opens, ids=batch.ids), trees)


def _cuts(batch: Batch) -> Ints:
    """A section ends at its second half's highest heading, or else at a paragraph or sentence."""
    if len(batch) > 1 or batch.edu_tokens[-1] <= SECTION_WORDS:
        return np.zeros(0, int)
    edus = np.flatnonzero(batch.opens >= SENTENCE)
    words, heights = batch.edu_tokens[edus], (gap_levels(batch) * DOCUMENT + batch.opens)[edus]
    chosen = [0]
    while words[-1] - (start := words[chosen[-1]]) > SECTION_WORDS:
        first, last = np.searchsorted(words, [start + SECTION_WORDS // 2, start + SECTION_WORDS])
        chosen.append(first + heights[first : max(last, first + 1)].argmax())
    return edus[chosen[1:]]


def _joining_label(trees: LabelledTrees) -> int:
    """Of the labels that join two nuclei, the one whose nodes cover the most EDUs."""
    widths = trees.forest.sum(1) * (trees.forest[:, 0] > 0)
    covered = np.bincount(trees.labels.codes, widths, len(trees.labels.values))
    even = np.array([nuclearity_of(label) == "NN" for label in trees.labels.values])
    return int(np.lexsort((covered, even))[-1])
