"""Many documents as flat arrays, so that no Python loop runs over tokens or spans."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]

# The largest unit that an EDU opens.
EDU, SENTENCE, PARAGRAPH, DOCUMENT = 0, 1, 2, 3


def offsets(lengths: Ints) -> Ints:
    """Where each of these consecutive runs starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start, ..., start + length - 1`, one after another."""
    edges = offsets(lengths)
    return np.repeat(starts - edges[:-1], lengths) + np.arange(edges[-1])


@dataclass(frozen=True)
class Strings:
    """One string per token, as codes into a list of the distinct ones."""

    codes: Ints
    values: list[str]

    def take(self, rows: Ints) -> Strings:
        return Strings(self.codes[rows], self.values)


@dataclass(frozen=True)
class Batch:
    """Documents end to end. Tokens and EDUs are counted from the start of the batch."""

    words: Strings
    tags: Strings
    upos: Strings
    relations: Strings
    heads: Ints  # [tokens] the parent token; -1 for a root, and everywhere without syntax
    edu_tokens: Ints  # [EDUs + 1] each EDU's first token, then the number of tokens
    opens: Ints  # [EDUs] int8: EDU, SENTENCE, PARAGRAPH or DOCUMENT
    headings: Ints  # [EDUs] int8: the rank of the heading that the EDU is in; 0 in body text

    @cached_property
    def document_edus(self) -> Ints:
        """[documents + 1] each document's first EDU, then the number of EDUs."""
        return np.append(np.flatnonzero(self.opens == DOCUMENT), len(self.opens))

    def __len__(self) -> int:
        return len(self.document_edus) - 1

    def take(self, documents: Ints) -> Batch:
        """These documents, in this order."""
        first, end = self.document_edus[documents], self.document_edus[documents + 1]
        edus = ranges(first, end - first)
        tokens = ranges(self.edu_tokens[first], self.edu_tokens[end] - self.edu_tokens[first])
        heads = self.heads[tokens]
        return Batch(
            self.words.take(tokens),
            self.tags.take(tokens),
            self.upos.take(tokens),
            self.relations.take(tokens),
            np.where(heads < 0, -1, heads - tokens + np.arange(len(tokens))),
            offsets(self.edu_tokens[edus + 1] - self.edu_tokens[edus]),
            self.opens[edus],
            self.headings[edus],
        )
