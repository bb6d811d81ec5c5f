"""What Stanza, spaCy and the rules have in common."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from rayem.core.tokens import Tokens

OTHERS = {
    "stanza": "--annotator spacy, or --annotator rules, which needs no model",
    "spacy": "--annotator stanza, or --annotator rules, which needs no model",
}


class Words(NamedTuple):
    """One paragraph's words, their offsets in it, and those of them that open a sentence."""

    words: list[str]
    starts: list[int]
    sentences: list[int]


class Annotator(Protocol):
    """The two steps are apart so that long sentences can be cut before a parser meets them."""

    def tokenize(self, paragraphs: Sequence[str]) -> list[Words]: ...

    def tag(self, documents: Sequence[Tokens]) -> None:
        """Fill in tags and syntax, and keep the words and sentences."""


def capped(costs: Sequence[int], budget: int) -> Iterator[slice]:
    """Consecutive runs whose costs add up to at most the budget, or that hold a single item."""
    start = spent = 0
    for k, cost in enumerate(costs):
        if k > start and spent + cost > budget:
            yield slice(start, k)
            start, spent = k, 0
        spent += cost
    if costs:
        yield slice(start, len(costs))
