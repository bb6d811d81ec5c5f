"""A document between its record and its EDUs: tokens, with whatever is known of them."""

from array import array
from bisect import bisect_left
from collections.abc import MutableSequence, Set
from dataclasses import dataclass, field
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

    def remove(self, gone: Set[int]) -> None:
        """Drop these tokens, before tagging. Their text stays, as part of the token before."""
        if not gone:
            return
        order = sorted(gone)

        def moved(k: int) -> int:
            return k - bisect_left(order, k)

        self.words = [word for k, word in enumerate(self.words) if k not in gone]
        self.starts = array("i", (start for k, start in enumerate(self.starts) if k not in gone))
        self.sentences = list(map(moved, self.sentences))
        self.paragraphs = {moved(k): rank for k, rank in self.paragraphs.items()}

    def clear_syntax(self) -> None:
        count = len(self.words)
        self.tags, self.upos, self.relations = [""] * count, [""] * count, [""] * count
        self.heads = [-1] * count
