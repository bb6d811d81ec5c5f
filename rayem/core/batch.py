"""Many documents as flat arrays, so that no Python loop runs over tokens or spans."""

from __future__ import annotations

from collections.abc import Sequence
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
        """These rows, with only the values that they use."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values), bool)
        used[codes] = True
        kept = np.flatnonzero(used)
        renumbered = np.empty(len(used), np.int32)
        renumbered[kept] = np.arange(len(kept))
        return Strings(renumbered[codes], list(map(self.values.__getitem__, kept.tolist())))

    @staticmethod
    def join(parts: Sequence[Strings]) -> Strings:
        known: dict[str, int] = {}
        codes = [
            np.array([known.setdefault(v, len(known)) for v in part.values], np.int32)[part.codes]
            for part in parts
        ]
        return Strings(np.concatenate(codes), list(known))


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

    def edus_of(self, documents: Ints) -> Ints:
        """The rows of these documents in any per-EDU array."""
        first = self.document_edus[documents]
        return ranges(first, self.document_edus[documents + 1] - first)

    def take(self, documents: Ints) -> Batch:
        """These documents, in this order."""
        first, end = self.document_edus[documents], self.document_edus[documents + 1]
        edus = self.edus_of(documents)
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

    @staticmethod
    def join(parts: Sequence[Batch]) -> Batch:
        """The documents of all these batches, in order."""
        if len(parts) == 1:
            return parts[0]
        bases = offsets(np.array([len(part.heads) for part in parts]))
        heads = [np.where(p.heads < 0, -1, p.heads + bases[k]) for k, p in enumerate(parts)]
        return Batch(
            Strings.join([part.words for part in parts]),
            Strings.join([part.tags for part in parts]),
            Strings.join([part.upos for part in parts]),
            Strings.join([part.relations for part in parts]),
            np.concatenate(heads),
            offsets(np.concatenate([np.diff(part.edu_tokens) for part in parts])),
            np.concatenate([part.opens for part in parts]),
            np.concatenate([part.headings for part in parts]),
        )
