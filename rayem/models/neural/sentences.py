"""The text that an encoder is given."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rayem.core.batch import DOCUMENT, SENTENCE, Batch, Ints, Strings


class Sentences(NamedTuple):
    """Whole sentences end to end."""

    words: Strings
    edges: Ints  # each sentence's first word, then the number of words
    opens_document: Ints  # for each sentence

    def chunks(self, words: int, *, whole_documents: bool) -> Iterator["Sentences"]:
        """Runs of sentences, or of documents, of about so many words."""
        count = len(self.edges) - 1
        starts = np.flatnonzero(self.opens_document) if whole_documents else np.arange(count)
        starts = np.append(starts, count)
        marks = starts[np.searchsorted(self.edges[starts], np.arange(0, self.edges[-1], words))]
        for a, b in pairwise(np.unique(np.append(marks, count)).tolist()):
            first, end = self.edges[a], self.edges[b]
            part = self.words.take(np.arange(first, end))
            yield Sentences(part, self.edges[a : b + 1] - first, self.opens_document[a:b])


def sentences_of(batch: Batch) -> Sentences:
    opens: Ints = batch.opens[batch.opens >= SENTENCE]
    return Sentences(batch.words, batch.sentence_tokens, opens == DOCUMENT)
