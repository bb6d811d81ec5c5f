"""From word vectors to the scores of EDU starts, splits and labels.

A boundary is a gap between two EDUs or an end of a document. Position k of document d is boundary
k + d, as in `decode.charts`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rayem.core.batch import DOCUMENT, EDU, Batch, Floats, Ints
from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import nuclearity_of
from rayem.models.neural.arrays import Array, Arrays
from rayem.models.neural.settings import NeuralSettings
from rayem.models.prior.gaps import NO_SYNTAX, Gaps
from rayem.models.prior.headings import BODY, LOWEST_RANK, gap_levels
from rayem.models.prior.prior import prior_heights
from rayem.models.prior.weights import CueWeights

CUT_WIDTH = 48  # of the hidden layer that finds EDU starts
RANK = 32  # of the products between a split and its span's ends
LENGTHS = 12  # Lengths are told apart in so many steps of half an octave.
LEVELS = BODY + 2 * LOWEST_RANK + 1


class Boundaries(NamedTuple):
    """The parts of the splits' scores, with a row for each boundary."""

    as_start: Array  # [boundaries, RANK], as are the next three
    to_start: Array
    to_end: Array
    as_end: Array
    left_length: Array  # [boundaries, LENGTHS], as is the next
    right_length: Array
    height: Array  # [boundaries]
    slopes: Floats  # [boundaries, 2] the prior's powers of the children's lengths


class Head:
    # `modules.py` or `numpy_parser.py` supplies these.
    cut_hidden: Any
    cut: Any
    edu: Any
    norm: Any
    layout: Any  # for the gaps before and after an EDU: the unit that opens there
    arcs: Array  # and the arc across it
    length: Any
    heights: Any
    lstms: Any
    gap_hidden: Any
    gap: Any
    level: Array
    label_hidden: Any
    label: Any
    vote: Array

    def __init__(self, settings: NeuralSettings, labels: Sequence[str]) -> None:
        super().__init__()
        self.dropout, self.temperature = settings.dropout, settings.temperature
        self.nuclearity = np.array([NUCLEARITY.index(nuclearity_of(label)) for label in labels])

    @property
    def arrays(self) -> Arrays:
        return Arrays()

    def edu_starts(self, words: Array) -> Array:
        """[words] the logit that each word opens an EDU. It says nothing of a sentence's first."""
        xp = self.arrays
        before, own = xp.columns(self.cut_hidden(words), [CUT_WIDTH] * 2)
        return self.cut(xp.relu(xp.rows(before, np.roll(np.arange(len(own)), 1)) + own))[:, 0]

    def pool(self, words: Array, edges: Ints) -> Array:
        """[EDUs, width] from each EDU's first, last and mean word."""
        xp = self.arrays
        parts = (
            xp.rows(words, edges[:-1]),
            xp.rows(words, edges[1:] - 1),
            xp.run_means(words, edges),
        )
        return self.edu(xp.dropout(xp.concat(parts, 1), self.dropout))

    def in_context(self, pooled: Array, gaps: Gaps, cues: CueWeights) -> tuple[Array, Boundaries]:
        """The EDUs' vectors after the layout, the prior's heights and a BiLSTM have joined in."""
        xp, batch = self.arrays, gaps.batch
        first = batch.opens == DOCUMENT
        heights = np.where(first, 0, prior_heights(gaps, cues)).astype(np.float32)
        units = np.where(first | (batch.headings > 0) & (batch.opens > EDU), DOCUMENT, batch.opens)
        arcs = 1 + 2 * gaps.arcs.role + (gaps.arcs.length < 0)
        arcs = np.where((gaps.schemes == NO_SYNTAX) | (batch.opens > EDU), 0, arcs)
        edus = self.norm(
            pooled
            + xp.rows(self.layout.weight, np.add(_both_sides(units), [0, 4])).sum(1)
            + xp.rows(self.arcs, np.add(_both_sides(arcs), [0, len(self.arcs) // 2])).sum(1)
            + self._length(np.diff(batch.edu_tokens))
            + self.heights(xp.of(_both_sides(heights) / 3))
        )
        edus = edus + self._bilstm(xp.dropout(edus, self.dropout), batch)
        return edus, self._boundaries(edus, batch, heights, cues)

    def left(self, at: Boundaries, i: Ints, k: Ints, units: Ints) -> Array:
        """L[i, k]: the part of a split's score that depends on its left child, of `units` units."""
        prior = -at.slopes[k, 0] * np.log(units, dtype=np.float32)
        product = self._product(at.as_start, i, at.to_start, k)
        height = self.arrays.rows(at.height, k)
        return product + height + self._by_length(at.left_length, k, k - i, prior)

    def right(self, at: Boundaries, k: Ints, j: Ints, units: Ints) -> Array:
        """R[k, j]. A split of [i, j) at k scores L[i, k] + R[k, j]."""
        prior = -at.slopes[k, 1] * np.log(units, dtype=np.float32)
        product = self._product(at.to_end, k, at.as_end, j)
        return product + self._by_length(at.right_length, k, j - k, prior)

    def labels(self, edus: Array, sums: Array, i: Ints, k: Ints, j: Ints, votes: Ints) -> Array:
        """[nodes, labels] logits. `sums` adds up the EDUs; `votes` is the prior's nuclearity."""
        xp, sides = self.arrays, []
        for start, end in ((i, k), (k, j)):
            total = xp.float32(xp.rows(sums, end) - xp.rows(sums, start))
            mean = total / xp.of((end - start).astype(np.float32)[:, None])
            sides += [xp.rows(edus, start), xp.rows(edus, end - 1), mean]
        left, right = self._length(k - i), self._length(j - k)
        hidden = xp.relu(self.label_hidden(xp.concat(sides, 1)) + left - right)
        agrees = xp.of(votes[:, None] == self.nuclearity)
        return self.label(xp.dropout(hidden, self.dropout)) + self.vote * agrees

    def _bilstm(self, edus: Array, batch: Batch) -> Array:
        xp, directions = self.arrays, zip(self.lstms, (1, -1), strict=True)
        states = [xp.lstm(layer, edus, batch.document_edus, step) for layer, step in directions]
        return xp.concat(states, 1)

    def _boundaries(
        self, edus: Array, batch: Batch, heights: Floats, cues: CueWeights
    ) -> Boundaries:
        xp, ends, nothing = self.arrays, batch.document_edus[1:], len(edus)
        after = np.insert(np.arange(nothing), ends, nothing)
        sides = np.stack([np.roll(after, 1), after], 1).ravel()
        both = xp.rows(xp.with_zeros(edus), sides).reshape(len(after), -1)
        parts = self.gap(xp.dropout(xp.relu(self.gap_hidden(both)), self.dropout))
        widths = [RANK] * 4 + [LENGTHS] * 2 + [1]
        a, b, c, d, left_length, right_length, height = xp.columns(parts, widths)
        levels = np.insert(gap_levels(batch), ends, BODY)
        height = height[:, 0] + xp.of(np.insert(heights, ends, 0)) + xp.rows(self.level, levels)
        slopes = np.array(cues.slopes, np.float32)[np.minimum(levels, BODY)]
        return Boundaries(a, b, c, d, left_length, right_length, height, slopes)

    def _product(self, left: Array, i: Ints, right: Array, j: Ints) -> Array:
        xp = self.arrays
        return xp.dot(xp.rows(left, i), xp.rows(right, j)) / RANK**0.5

    def _by_length(self, table: Array, k: Ints, edus: Ints, prior: Floats) -> Array:
        xp = self.arrays
        return xp.rows(table.reshape(-1), k * LENGTHS + length_step(edus)) + xp.of(prior)

    def _length(self, lengths: Ints) -> Array:
        return self.arrays.rows(self.length.weight, length_step(lengths))


_STEPS = np.minimum(2 * np.log2(np.maximum(np.arange(64), 1)), LENGTHS - 1).astype(np.int64)


def length_step(lengths: Ints) -> Ints:
    return _STEPS[np.minimum(lengths, len(_STEPS) - 1)]


def _both_sides(gaps: np.ndarray) -> np.ndarray:
    """[EDUs, 2] the values of the gaps before and after each EDU. All documents start alike."""
    return np.stack([gaps, np.roll(gaps, -1)], 1)
