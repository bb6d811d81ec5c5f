"""The neural parser's probabilities and trees for one batch."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rayem.core.batch import DOCUMENT, SENTENCE, Batch, Floats, Ints, offsets, ranges
from rayem.core.forest import Forest, nodes
from rayem.decode.charts import Charts, bounded_charts, cells
from rayem.decode.cky import best_trees
from rayem.decode.heights import from_heights
from rayem.decode.marginals import span_marginals
from rayem.models.neural.arrays import Array, Arrays
from rayem.models.neural.head import Boundaries
from rayem.models.neural.sentences import Sentences, sentences_of
from rayem.models.parser import MAX_UNITS, Analysis
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.nuclearity import votes

if TYPE_CHECKING:
    from rayem.models.neural.network import Network

ROWS_AT_ONCE = 8192  # Spans and nodes are scored so many at a time, which bounds their memory.
GPU_ROWS_AT_ONCE = 1 << 19


class Encoded(NamedTuple):
    gaps: Gaps
    edus: Array
    boundaries: Boundaries


class NeuralAnalysis(Analysis):
    """The words are encoded once, however the batch is then cut into EDUs."""

    parser: Network
    _latest: Encoded | None = None

    @property
    def _xp(self) -> Arrays:
        return self.parser.head.arrays

    @cached_property
    def words(self) -> Array:
        chunks = self.parser.encode(sentences_of(self.batch))
        return self._xp.concat([vectors for _, vectors in chunks])

    def encoded(self, batch: Batch) -> Encoded:
        if self._latest is None or self._latest.gaps.batch is not batch:
            gaps, parser = Gaps(batch), self.parser
            self._latest = Encoded(
                gaps, *parser.head.in_context(self._pooled(batch), gaps, parser.cue_weights)
            )
        return self._latest

    def edu_chances(self) -> Floats:
        xp = self._xp
        with xp.without_gradients():
            return xp.to_numpy(xp.sigmoid(self.parser.head.edu_starts(self.words)))

    def span_chances(self, batch: Batch, allowed: Charts) -> Floats:
        chances = self._marginals(batch, allowed)
        return self._xp.to_numpy(chances) if self._xp.decodes_on_gpu else chances

    def label_chances(self, batch: Batch, forest: Forest) -> Floats:
        xp, chances = self._xp, np.zeros((len(forest), len(self.parser.labels)), np.float32)
        with xp.without_gradients():
            chances[forest[:, 0] > 0] = xp.to_numpy(xp.softmax(self.label_logits(batch, forest)))
        return chances

    def label_logits(self, batch: Batch, forest: Forest) -> Array:
        """[nodes, labels] in the order of `nodes(forest)`."""
        gaps, edus, _ = self.encoded(batch)
        sums = self._xp.running_sums(edus)
        i, k, j = nodes(forest)
        voted, labels = votes(gaps, forest, self.parser.cue_weights)[k], self.parser.head.labels
        parts = self._parts(len(k))
        return self._xp.concat([labels(edus, sums, i[p], k[p], j[p], voted[p]) for p in parts])

    def best_forest(self) -> Forest:
        """The trees with the most spans that are expected to be right."""
        batch, opens = self.batch, self.batch.opens
        with self._xp.without_gradients():
            heights = self._xp.to_numpy(self.encoded(batch).boundaries.height)
        heights = np.delete(heights, batch.document_edus[1:] + np.arange(len(batch)))
        greedy = from_heights(heights + (opens >= SENTENCE) * 1e6, opens)
        allowed, fixed = bounded_charts(opens, greedy, MAX_UNITS)
        chances = self._marginals(batch, allowed)
        if self._xp.decodes_on_gpu:
            from rayem.decode import on_device

            found = on_device.best_trees(chances, allowed, opens)
        else:
            found = best_trees(chances, allowed, opens)
        return np.where(fixed[:, None], greedy, found)

    def _marginals(self, batch: Batch, allowed: Charts) -> Array:
        """They stay on a GPU that decodes, and are numpy's otherwise."""
        xp, head, spans = self._xp, self.parser.head, cells(allowed)
        i, j = spans.start + spans.document, spans.end + spans.document
        with xp.without_gradients():
            at = self.encoded(batch).boundaries
            left, right = (
                xp.concat([half(at, i[p], j[p], spans.width[p]) for p in self._parts(len(i))])
                for half in (head.left, head.right)
            )
        if xp.decodes_on_gpu:
            from rayem.decode import on_device

            return on_device.span_marginals(left, right, allowed)
        return span_marginals(xp.to_numpy(left), xp.to_numpy(right), allowed)

    def _parts(self, count: int) -> list[slice]:
        size = GPU_ROWS_AT_ONCE if self._xp.on_gpu else ROWS_AT_ONCE
        return [slice(first, first + size) for first in range(0, count or 1, size)]

    def _pooled(self, batch: Batch) -> Array:
        """[EDUs, width] from the words' vectors, the segmenter's, or a new pass of the encoder."""
        if "words" in vars(self):
            return self.parser.head.pool(self.words, batch.edu_tokens)
        recalled = self.parser.segment.recall(batch)
        if recalled is None:
            return self._pooled_anew(batch, np.arange(len(batch.opens)))
        edus, vectors = recalled
        if not len(others := np.delete(np.arange(len(batch.opens)), edus)):
            return vectors
        both = self._xp.concat([vectors, self._pooled_anew(batch, others)])
        return self._xp.rows(both, np.argsort(np.concatenate([edus, others])))

    def _pooled_anew(self, batch: Batch, edus: Ints) -> Array:
        """The EDUs make up whole sentences. Their words' vectors are never all held."""
        lengths, opens = np.diff(batch.edu_tokens)[edus], batch.opens[edus]
        words, edges = batch.words.take(ranges(batch.edu_tokens[edus], lengths)), offsets(lengths)
        starts = edges[np.append(opens >= SENTENCE, True)]
        text, parts = Sentences(words, starts, opens[opens >= SENTENCE] == DOCUMENT), []
        for first, vectors in self.parser.encode(text):
            a, b = np.searchsorted(edges, [first, first + len(vectors)])
            parts.append(self.parser.head.pool(vectors, edges[a : b + 1] - first))
        return self._xp.concat(parts)
