"""Cutting raw sentences into EDUs, in a way that spares the parse a second pass of the encoder."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from rayem.core.batch import SENTENCE, Batch, Ints, Strings, offsets, ranges
from rayem.models.neural.arrays import Array
from rayem.models.neural.sentences import Sentences

if TYPE_CHECKING:
    from rayem.models.neural.network import Network


class Segmenter:
    """It keeps the vectors of the EDUs that it cut last, since their trees are wanted next."""

    def __init__(self, parser: Network) -> None:
        self._parser = parser
        self._kept: dict[tuple[str, ...], tuple[int, list[int]]] = {}  # first row, and the cuts
        self._vectors: Array = None

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        """For each sentence, the words that open an EDU."""
        head = self._parser.head
        edges = offsets(np.fromiter(map(len, sentences), np.int64, len(sentences)))
        text = Sentences(
            Strings.of(chain.from_iterable(sentences)), edges, np.zeros_like(edges[1:])
        )
        opens = np.zeros(edges[-1] + 1, bool)
        opens[edges] = True
        xp, pooled = head.arrays, []
        with xp.without_gradients():
            for first, words in self._parser.encode(text):
                own = opens[first : first + len(words) + 1]
                own[:-1] |= xp.to_numpy(head.edu_starts(words) > 0)
                pooled.append(head.pool(words, np.flatnonzero(own)))
        cuts, rows = _cuts(np.flatnonzero(opens), edges)
        known = zip(sentences, rows[:-1].tolist(), cuts, strict=True)
        self._kept = {tuple(words): (row, own) for words, row, own in known}
        self._vectors = xp.concat(pooled) if pooled else None
        return [list(own) for own in cuts]

    def recall(self, batch: Batch) -> tuple[Ints, Array] | None:
        """The EDUs whose sentence has just been cut in the same way, and their vectors."""
        if not self._kept:
            return None
        words = np.array(batch.words.values, object)[batch.words.codes].tolist()
        cuts, firsts = _cuts(batch.edu_tokens, batch.sentence_tokens)
        rows = np.full(len(cuts), -1)
        for k, (start, end) in enumerate(pairwise(batch.sentence_tokens.tolist())):
            row, own = self._kept.get(tuple(words[start:end]), (-1, None))
            if own == cuts[k]:
                rows[k] = row
        found, counts = rows >= 0, np.diff(firsts)
        vectors = self._parser.head.arrays.rows(self._vectors, ranges(rows[found], counts[found]))
        return np.flatnonzero(found[np.cumsum(batch.opens >= SENTENCE) - 1]), vectors


def _cuts(starts: Ints, sentences: Ints) -> tuple[list[list[int]], Ints]:
    """Each sentence's EDU starts, counted from its first word, and the number of its first EDU."""
    firsts = np.searchsorted(starts, sentences)
    places = (starts[:-1] - np.repeat(sentences[:-1], np.diff(firsts))).tolist()
    return [places[a:b] for a, b in pairwise(firsts.tolist())], firsts
