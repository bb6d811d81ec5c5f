"""The neural parser's probabilities and trees for one batch."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rayem.core.batch import SENTENCE, Batch, Floats, offsets, ranges
from rayem.core.forest import Forest, nodes
from rayem.core.labelled import SoftSplits
from rayem.decode.charts import Cells, Charts, bounded_charts, cells, of_nodes
from rayem.decode.cky import best_trees
from rayem.decode.heights import from_heights
from rayem.decode.marginals import span_marginals
from rayem.models.neural.arrays import Array, Arrays
from rayem.models.neural.head import Boundaries, Head
from rayem.models.neural.rivals import Rivals
from rayem.models.neural.sentences import Sentences, sentences_of
from rayem.models.parser import MAX_UNITS, Analysis, Parser
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.nuclearity import votes

ROWS_AT_ONCE = 8192  # Spans and nodes are scored so many at a time, which bounds their memory.
GPU_ROWS_AT_ONCE = 1 << 19
GPU_CHUNK_WORDS = 65_536


class Encoded(NamedTuple):
    gaps: Gaps
    edus: Array
    boundaries: Boundaries


class NeuralAnalysis(Analysis):
    """The words are encoded once, however the batch is then cut into EDUs."""

    def __init__(self, parser: Parser, batch: Batch, encoder: Any, head: Head) -> None:
        """The encoder has `by_sentence`, `chunk_words` and `forward`, as an `Encoder` does."""
        super().__init__(parser, batch)
        self.encoder, self.head = encoder, head
        self._latest: Encoded | None = None

    @property
    def _xp(self) -> Arrays:
        return self.head.arrays

    def by(self, head: Head, words: Array) -> "NeuralAnalysis":
        """The same batch as one of several heads sees it."""
        own = NeuralAnalysis(self.parser, self.batch, self.encoder, head)
        own.words = words
        return own

    @cached_property
    def words(self) -> Array:
        return self._encode(sentences_of(self.batch))

    def _encode(self, sentences: Sentences) -> Array:
        """[words, width]"""
        size = GPU_CHUNK_WORDS if self._xp.on_gpu else self.encoder.chunk_words
        chunks = sentences.chunks(size, whole_documents=not self.encoder.by_sentence)
        return self._xp.concat(list(map(self.encoder.forward, chunks)))

    def encoded(self, batch: Batch) -> Encoded:
        if self._latest is None or self._latest.gaps.batch is not batch:
            gaps, head = Gaps(batch), self.head
            pooled = head.pool(self.words, batch.edu_tokens)
            self._latest = Encoded(gaps, *head.in_context(pooled, gaps, self.parser.cue_weights))
        return self._latest

    def edu_probabilities(self) -> Floats:
        return 1 / (1 + np.exp(-self.edu_logits().clip(-30, 30)))

    def edu_logits(self) -> Floats:
        """An encoder that reads one sentence at a time reads those of a quotation again, apart."""
        xp, batch = self._xp, self.batch
        whole, apart = batch.sentence_tokens, batch.written_sentences
        with xp.without_gradients():
            logits = xp.to_numpy(self.head.edu_starts(self.words))
            if self.encoder.by_sentence and len(apart) > len(whole):
                inner = ~np.isin(apart, whole)
                quoted = inner[:-1] | inner[1:]
                lengths = np.diff(apart)[quoted]
                tokens = ranges(apart[:-1][quoted], lengths)
                text = Sentences(batch.words.take(tokens), offsets(lengths), 0 * lengths)
                logits[tokens] = xp.to_numpy(self.head.edu_starts(self._encode(text)))
        return logits

    def span_probabilities(self, batch: Batch, allowed: Charts) -> Floats:
        marginals = self._marginals(batch, allowed, cells(allowed))
        return self._xp.to_numpy(marginals) if self._xp.decodes_on_gpu else marginals

    def label_probabilities(self, batch: Batch, forest: Forest) -> Floats:
        xp, probabilities = self._xp, np.zeros((len(forest), len(self.parser.labels)), np.float32)
        with xp.without_gradients():
            probabilities[forest[:, 0] > 0] = xp.to_numpy(
                xp.softmax(self.label_logits(batch, forest))
            )
        return probabilities

    def label_logits(self, batch: Batch, forest: Forest) -> Array:
        """[nodes, labels] in the order of `nodes(forest)`."""
        gaps, edus, _ = self.encoded(batch)
        sums = self._xp.running_sums(edus)
        i, k, j = nodes(forest)
        voted, labels = votes(gaps, forest, self.parser.cue_weights)[k], self.head.labels
        parts = self._parts(len(k))
        return self._xp.concat([labels(edus, sums, i[p], k[p], j[p], voted[p]) for p in parts])

    def soft_splits(self, batch: Batch, forest: Forest) -> SoftSplits:
        rivals = Rivals(batch, forest)
        with self._xp.without_gradients():
            scores = rivals.scores(self.head, self.encoded(batch).boundaries)
        return rivals.likeliest(self._xp.to_numpy(scores))

    def best_forest(self, batch: Batch) -> tuple[Forest, Floats]:
        """The trees with the most spans that are expected to be right, and each node's marginal."""
        opens = batch.opens
        with self._xp.without_gradients():
            heights = self._xp.to_numpy(self.encoded(batch).boundaries.height)
        heights = np.delete(heights, batch.document_edus[1:] + np.arange(len(batch)))
        greedy = from_heights(heights + (opens >= SENTENCE) * 1e6, opens)
        allowed, fixed = bounded_charts(opens, greedy, MAX_UNITS)
        spans = cells(allowed)
        marginals = self._marginals(batch, allowed, spans)
        if self._xp.decodes_on_gpu:
            from rayem.decode import on_device

            found = on_device.best_trees(marginals, allowed, opens)
            marginals = self._xp.to_numpy(marginals)
        else:
            found = best_trees(marginals, allowed, opens)
        forest = np.where(fixed[:, None], greedy, found)
        return forest, of_nodes(marginals, allowed, spans, forest, opens)

    def _marginals(self, batch: Batch, allowed: Charts, spans: Cells) -> Array:
        """They stay on a GPU that decodes, and are numpy's otherwise."""
        xp, head = self._xp, self.head
        i, j = spans.start + spans.document, spans.end + spans.document
        with xp.without_gradients():
            at = self.encoded(batch).boundaries
            left, right = (
                xp.concat([half(at, i[p], j[p], spans.width[p]) for p in self._parts(len(i))])
                for half in (head.left, head.right)
            )
        if head.temperature != 1:
            left, right = left / head.temperature, right / head.temperature
        if xp.decodes_on_gpu:
            from rayem.decode import on_device

            return on_device.span_marginals(left, right, allowed)
        return span_marginals(xp.to_numpy(left), xp.to_numpy(right), allowed)

    def _parts(self, count: int) -> list[slice]:
        size = GPU_ROWS_AT_ONCE if self._xp.on_gpu else ROWS_AT_ONCE
        return [slice(first, first + size) for first in range(0, count or 1, size)]
