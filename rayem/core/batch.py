"""Many documents as flat arrays, so that no Python loop runs over tokens or spans."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

# The largest unit that an EDU opens.
EDU, SENTENCE, PARAGRAPH, DOCUMENT = 0, 1, 2, 3
# Whether a token opens an EDU. A quotation counts as one sentence, and `QUOTED` marks its own.
NEVER, MAYBE, ALWAYS, QUOTED = -1, 0, 1, 2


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

    @staticmethod
    def of(strings: Iterable[str]) -> Strings:
        known: dict[str, int] = {}
        codes = np.fromiter((known.setdefault(each, len(known)) for each in strings), np.int32)
        return Strings(codes, list(known))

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
    dependencies: Strings  # the label of each token's arc to its parent
    heads: Ints  # [tokens] the parent token; -1 for a root, and everywhere without syntax
    edu_tokens: Ints  # [EDUs + 1] each EDU's first token, then the number of tokens
    opens: Ints  # [EDUs] int8: EDU, SENTENCE, PARAGRAPH or DOCUMENT
    headings: Ints  # [EDUs] int8: the rank of the heading that the EDU is in; 0 in body text
    ids: Sequence[str] = ()  # of the documents, unless these were cut into parts
    cuts: Ints | None = None  # [tokens] int8: NEVER to QUOTED; None if the EDUs are all settled
    texts: Sequence[str] = ()  # [tokens] as written, with spaces; for a parser that `reads_text`

    @cached_property
    def document_edus(self) -> Ints:
        """[documents + 1] each document's first EDU, then the number of EDUs."""
        return np.append(np.flatnonzero(self.opens == DOCUMENT), len(self.opens))

    @cached_property
    def sentence_tokens(self) -> Ints:
        """[sentences + 1] each sentence's first token, then the number of tokens."""
        return self.edu_tokens[np.append(self.opens >= SENTENCE, True)]

    @property
    def written_sentences(self) -> Ints:
        """Like `sentence_tokens`, with the sentences of a quotation apart while EDUs are open."""
        if self.cuts is None:
            return self.sentence_tokens
        return np.union1d(self.sentence_tokens, np.flatnonzero(self.cuts == QUOTED))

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
            self.dependencies.take(tokens),
            np.where(heads < 0, -1, heads - tokens + np.arange(len(tokens))),
            offsets(self.edu_tokens[edus + 1] - self.edu_tokens[edus]),
            self.opens[edus],
            self.headings[edus],
            [self.ids[d] for d in documents] if self.ids else (),
            None if self.cuts is None else self.cuts[tokens],
        )

    def groups(self, tokens: int) -> Iterator[Batch]:
        """Runs of documents that, padded to the longest, fill at most so many tokens."""
        first = longest = 0
        for d, size in enumerate(np.diff(self.edu_tokens[self.document_edus]).tolist()):
            longest = max(longest, size)
            if d > first and (d + 1 - first) * longest > tokens:
                yield self.take(np.arange(first, d))
                first, longest = d, size
        yield self.take(np.arange(first, len(self))) if first else self

    def with_edus(self, starts: Ints) -> Batch:
        """The same text, with EDUs that start at these tokens and at each sentence."""
        return self.with_only_edus(np.union1d(starts, self.sentence_tokens[:-1]))

    def with_only_edus(self, starts: Ints) -> Batch:
        """The same, but a sentence that opens no EDU becomes part of the one before."""
        old = np.searchsorted(self.edu_tokens, starts, "right") - 1
        opens = np.where(self.edu_tokens[old] == starts, self.opens[old], EDU).astype(np.int8)
        edu_tokens = np.append(starts, self.edu_tokens[-1])
        return replace(self, edu_tokens=edu_tokens, opens=opens, headings=self.headings[old])

    def cut(self, wanted: Flags) -> Batch:
        """The batch with its EDUs settled. They start at the wanted tokens, as `cuts` allows."""
        if self.cuts is None:
            return self
        return replace(self.with_edus(np.flatnonzero(self.cuts + wanted > 0)), cuts=None)

    def without_syntax(self, documents: Flags) -> Batch:
        """The batch with the marked documents as bare tokens."""
        tokens = np.repeat(documents, np.diff(self.edu_tokens[self.document_edus]))
        tags, upos, dependencies = (
            Strings(np.where(tokens, len(labels.values), labels.codes), [*labels.values, ""])
            for labels in (self.tags, self.upos, self.dependencies)
        )
        heads = np.where(tokens, -1, self.heads)
        return replace(self, tags=tags, upos=upos, dependencies=dependencies, heads=heads)

    def without_layout(self, documents: Flags) -> Batch:
        """The batch with each marked document as one paragraph of body text."""
        edus = np.repeat(documents, np.diff(self.document_edus))
        opens = np.where(edus & (self.opens == PARAGRAPH), SENTENCE, self.opens).astype(np.int8)
        return replace(self, opens=opens, headings=self.headings * ~edus)

    @staticmethod
    def join(parts: Sequence[Batch]) -> Batch:
        """The documents of all these batches, in order, with their EDUs as they are."""
        if len(parts) == 1:
            return parts[0]
        bases = offsets(np.array([len(part.heads) for part in parts]))
        heads = [np.where(p.heads < 0, -1, p.heads + bases[k]) for k, p in enumerate(parts)]
        return Batch(
            Strings.join([part.words for part in parts]),
            Strings.join([part.tags for part in parts]),
            Strings.join([part.upos for part in parts]),
            Strings.join([part.dependencies for part in parts]),
            np.concatenate(heads),
            offsets(np.concatenate([np.diff(part.edu_tokens) for part in parts])),
            np.concatenate([part.opens for part in parts]),
            np.concatenate([part.headings for part in parts]),
            [id for part in parts for id in part.ids] if all(part.ids for part in parts) else (),
        )
