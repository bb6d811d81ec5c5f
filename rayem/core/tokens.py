"""A document between its record and its EDUs: tokens, with whatever is known of them."""

from array import array
from bisect import bisect_left
from collections.abc import MutableSequence, Set
from dataclasses import dataclass, field, replace
from itertools import pairwise


@dataclass(slots=True)
class Tokens:
    """Sentences, paragraphs and EDUs are all given by the tokens that open them.

    A token reaches from its start to the next one's, less white space. The words of a
    contraction that does not spell them out (German "zum") share one start.
    """

    text: str = ""
    words: list[str] = field(default_factory=list)
    starts: MutableSequence[int] = field(default_factory=lambda: array("i"))  # into `text`
    tags: list[str] = field(default_factory=list)
    upos: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    heads: list[int] = field(default_factory=list)  # among the document's tokens; -1 for a root
    sentences: list[int] = field(default_factory=list)
    paragraphs: dict[int, int] = field(default_factory=dict)  # to a heading's rank, or to 0
    edus: list[int] = field(default_factory=list)  # empty until someone has segmented the text

    def sentence_spans(self) -> list[tuple[int, int]]:
        return list(pairwise([*self.sentences, len(self.words)]))

    def without(self, gone: Set[int]) -> "Tokens":
        """All but these tokens, before tagging. Their text stays, as part of the token before."""
        if not gone:
            return self
        order = sorted(gone)

        def moved(k: int) -> int:
            return k - bisect_left(order, k)

        return replace(
            self,
            words=[word for k, word in enumerate(self.words) if k not in gone],
            starts=array("i", (start for k, start in enumerate(self.starts) if k not in gone)),
            sentences=list(map(moved, self.sentences)),
            paragraphs={moved(k): rank for k, rank in self.paragraphs.items()},
        )

    def without_syntax(self) -> "Tokens":
        """A copy with blank labels, for a tagger to fill in."""
        tags, upos, relations = ([""] * len(self.words) for _ in range(3))
        return replace(self, tags=tags, upos=upos, relations=relations, heads=[-1] * len(tags))
