"""What stands on either side of each gap between two EDUs: the material of the prior's cues."""

from functools import cached_property

import numpy as np

from rayem.core.batch import EDU, PARAGRAPH, SENTENCE, Batch, Flags, Floats, Ints
from rayem.decode.compiling import compiled
from rayem.models.prior.arcs import Arcs, crossing_arcs
from rayem.models.prior.cohesion import cohesion
from rayem.models.prior.lexicon import FULL_SUBSTANCE, Kind, look_up

UNIVERSAL, OTHER_SCHEME, NO_SYNTAX = range(3)
_ONLY_UNIVERSAL = ("obj", "obl")  # the relations that tell version 2 of UD from its forerunners
_OPENING, _CLOSING, _QUOTE = int(Kind.OPENING), int(Kind.CLOSING), int(Kind.QUOTE)


def has(kinds: Ints, kind: Kind) -> Flags:
    found: Flags = kinds & int(kind) != 0
    return found


def previous(values: np.ndarray) -> np.ndarray:
    """Each entry's predecessor. What a document's first entry gets is never used."""
    return np.concatenate([values[:1], values[:-1]])


class Gaps:
    """A batch's gaps, each named by the EDU that follows it."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.words = look_up(batch.words)
        self.clauses = np.flatnonzero(batch.opens == EDU)
        self.sentences = np.flatnonzero(batch.opens >= SENTENCE)
        self.sentence_tokens = batch.sentence_tokens
        self.document_sentences = np.searchsorted(self.sentences, batch.document_edus)
        self.first = self.words.kinds[batch.edu_tokens[:-1]]
        # The kinds of an EDU's last token, and of the mark before it if it is a closing quote.
        last = self.words.kinds[batch.edu_tokens[1:] - 1]
        inner = self.words.kinds[np.maximum(batch.edu_tokens[1:] - 2, batch.edu_tokens[:-1])]
        self.last = np.where(has(last, Kind.QUOTE), last | inner & ~int(Kind.WORD), last)
        self.tail = last | inner  # the kinds of its last two tokens
        self.sentence_ends = self.last[np.append(self.sentences[1:], len(last)) - 1]
        self.bracketed, self.quoted = _enclosed(self.words.kinds, batch.edu_tokens, batch.opens)

    @cached_property
    def arcs(self) -> Arcs:
        return crossing_arcs(self.batch)

    @cached_property
    def schemes(self) -> Ints:
        """[EDUs] the syntax of the EDU's document: `UNIVERSAL`, `OTHER_SCHEME` or `NO_SYNTAX`."""
        batch, edges = self.batch, self.batch.document_edus
        starts = batch.edu_tokens[edges[:-1]]
        marks = [name.partition(":")[0] in _ONLY_UNIVERSAL for name in batch.dependencies.values]
        universal = np.logical_or.reduceat(np.array(marks).take(batch.dependencies.codes), starts)
        parsed = np.maximum.reduceat(batch.heads, starts) >= 0
        found = np.where(parsed, np.where(universal, UNIVERSAL, OTHER_SCHEME), NO_SYNTAX)
        return np.repeat(found, np.diff(edges))

    @cached_property
    def cohesion(self) -> Floats:
        weights = self.words.substance * np.float32(1 / FULL_SUBSTANCE)
        return cohesion(self.words.stems, weights, self.sentence_tokens, self.document_sentences)


@compiled
def _enclosed(kinds: Ints, edu_tokens: Ints, opens: Ints) -> tuple[Flags, Flags]:
    """Which gaps lie in brackets, and in quotes. Brackets end with the sentence at the latest,
    and quotes with the paragraph."""
    bracketed, quoted = np.zeros(len(opens), np.bool_), np.zeros(len(opens), np.bool_)
    depth, quoting = 0, False
    for edu in range(len(opens)):
        depth = 0 if opens[edu] >= SENTENCE else depth
        quoting = quoting and opens[edu] < PARAGRAPH
        bracketed[edu], quoted[edu] = depth > 0, quoting
        for token in range(edu_tokens[edu], edu_tokens[edu + 1]):
            if kinds[token] & _OPENING:
                depth += 1
            elif kinds[token] & _CLOSING:
                depth = max(depth - 1, 0)
            elif kinds[token] & _QUOTE:
                quoting = not quoting
    return bracketed, quoted
