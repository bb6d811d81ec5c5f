"""The neural parser's probabilities and trees for one batch."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rayem.core.batch import DOCUMENT, SENTENCE, Batch, Floats, Ints, offsets, ranges
from rayem.core.forest import Forest, nodes
from rayem.decode import on_device
from rayem.decode.charts import Charts, bounded_charts, cells
from rayem.decode.cky import best_trees
from rayem.decode.heights import from_heights
from rayem.decode.marginals import span_marginals
from rayem.models.neural.encoder import Sentences
from rayem.models.neural.head import Boundaries
from rayem.models.parser import MAX_UNITS, Analysis
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.nuclearity import votes

if TYPE_CHECKING:
    from rayem.models.neural.parser import NeuralParser

ROWS_AT_ONCE = 8192  # Spans and nodes are scored so many at a time, which bounds their memory.
GPU_ROWS_AT_ONCE = 1 << 19


class Encoded(NamedTuple):
    gaps: Gaps
    edus: Tensor
    boundaries: Boundaries


class NeuralAnalysis(Analysis):
    """The words are encoded once, however the batch is then cut into EDUs."""

    parser: NeuralParser
    _latest: Encoded | None = None

    @cached_property
    def words(self) -> Tensor:
        return torch.cat([vectors for _, vectors in self.parser.encode(sentences_of(self.batch))])

    def encoded(self, batch: Batch) -> Encoded:
        if self._latest is None or self._latest.gaps.batch is not batch:
            gaps, parser = Gaps(batch), self.parser
            self._latest = Encoded(
                gaps, *parser.head.in_context(self._pooled(batch), gaps, parser.cue_weights)
            )
        return self._latest

    @torch.no_grad()
    def edu_chances(self) -> Floats:
        return self.parser.head.edu_starts(self.words).sigmoid().cpu().numpy()

    def span_chances(self, batch: Batch, allowed: Charts) -> Floats:
        return self._marginals(batch, allowed).cpu().numpy()

    @torch.no_grad()
    def label_chances(self, batch: Batch, forest: Forest) -> Floats:
        chances = np.zeros((len(forest), len(self.parser.labels)), np.float32)
        chances[forest[:, 0] > 0] = self.label_logits(batch, forest).softmax(1).cpu().numpy()
        return chances

    def label_logits(self, batch: Batch, forest: Forest) -> Tensor:
        """[nodes, labels] in the order of `nodes(forest)`."""
        gaps, edus, _ = self.encoded(batch)
        sums = functional.pad(edus.cumsum(0, dtype=torch.float64), (0, 0, 1, 0))
        i, k, j = nodes(forest)
        voted, labels = votes(gaps, forest, self.parser.cue_weights)[k], self.parser.head.labels
        parts = self._parts(len(k))
        return torch.cat([labels(edus, sums, i[p], k[p], j[p], voted[p]) for p in parts])

    @torch.no_grad()
    def best_forest(self) -> Forest:
        """The trees with the most spans that are expected to be right."""
        batch, opens = self.batch, self.batch.opens
        heights = self.encoded(batch).boundaries.height.cpu().numpy()
        heights = np.delete(heights, batch.document_edus[1:] + np.arange(len(batch)))
        greedy = from_heights(heights + (opens >= SENTENCE) * 1e6, opens)
        allowed, fixed = bounded_charts(opens, greedy, MAX_UNITS)
        chances = self._marginals(batch, allowed)
        if self.parser.on_gpu:
            found = on_device.best_trees(chances, allowed, opens)
        else:
            found = best_trees(chances.numpy(), allowed, opens)
        return np.where(fixed[:, None], greedy, found)

    @torch.no_grad()
    def _marginals(self, batch: Batch, allowed: Charts) -> Tensor:
        head, at, spans = self.parser.head, self.encoded(batch).boundaries, cells(allowed)
        i, j = spans.start + spans.document, spans.end + spans.document
        left, right = (
            torch.cat([half(at, i[p], j[p], spans.width[p]) for p in self._parts(len(i))])
            for half in (head.left, head.right)
        )
        if self.parser.on_gpu:
            return on_device.span_marginals(left, right, allowed)
        return torch.from_numpy(span_marginals(left.numpy(), right.numpy(), allowed))

    def _parts(self, count: int) -> list[slice]:
        size = GPU_ROWS_AT_ONCE if self.parser.on_gpu else ROWS_AT_ONCE
        return [slice(first, first + size) for first in range(0, count or 1, size)]

    def _pooled(self, batch: Batch) -> Tensor:
        """[EDUs, width] from the words' vectors, the segmenter's, or a new pass of the encoder."""
        if "words" in vars(self):
            return self.parser.head.pool(self.words, batch.edu_tokens)
        recalled = self.parser.segment.recall(batch)
        if recalled is None:
            return self._pooled_anew(batch, np.arange(len(batch.opens)))
        edus, vectors = recalled
        pooled = vectors.new_empty(len(batch.opens), vectors.shape[1])
        pooled[edus] = vectors
        if len(others := np.delete(np.arange(len(batch.opens)), edus)):
            pooled[others] = self._pooled_anew(batch, others)
        return pooled

    def _pooled_anew(self, batch: Batch, edus: Ints) -> Tensor:
        """The EDUs make up whole sentences. Their words' vectors are never all held."""
        lengths, opens = np.diff(batch.edu_tokens)[edus], batch.opens[edus]
        words, edges = batch.words.take(ranges(batch.edu_tokens[edus], lengths)), offsets(lengths)
        starts = edges[np.append(opens >= SENTENCE, True)]
        text, parts = Sentences(words, starts, opens[opens >= SENTENCE] == DOCUMENT), []
        for first, vectors in self.parser.encode(text):
            a, b = np.searchsorted(edges, [first, first + len(vectors)])
            parts.append(self.parser.head.pool(vectors, edges[a : b + 1] - first))
        return torch.cat(parts)


def sentences_of(batch: Batch) -> Sentences:
    opens: Ints = batch.opens[batch.opens >= SENTENCE]
    return Sentences(batch.words, batch.sentence_tokens, opens == DOCUMENT)
