"""A document in the making: its tokens, and the way back from them to the user's text."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, count, pairwise
from operator import eq

from rayem.core.document import Edu, Record
from rayem.core.nodes import Prose
from rayem.core.tokens import Tokens
from rayem.inputs import conllu
from rayem.text import conventions
from rayem.text.align import Span
from rayem.text.assemble import RawText

_INNER_HYPHEN = re.compile(r"[-‐‑](?<=\w.)(?=\w)")


@dataclass(slots=True)
class Draft:
    record: Record
    language: str | None
    tokens: Tokens
    raw: RawText | None = None
    given: list[Span] | None = None  # the user's own EDUs, in `tokens.text`
    whole: list[Span] | None = None  # see `conventions`. None where they do not apply

    def edus(self, first_tokens: list[int]) -> list[Edu]:
        """The EDUs that start at these tokens."""
        record, tokens, raw = self.record, self.tokens, self.raw
        if raw and record.kind != "edus":
            starts = [tokens.starts[k] for k in first_tokens]
            return raw.tiled(starts) if self.given is None else raw.at(self.given)
        if self.given is not None:
            return [Edu(text.strip()) for text in record.edus or []]
        tokens.edus = first_tokens
        return list(map(Edu, conllu.edu_texts(tokens)))

    def gaps(self, edus: list[Edu], paragraphs: Iterable[int]) -> list[str] | None:
        """What stands between each two of these EDUs, or None if a reader would guess it all."""
        text, opening = self.record.text, frozenset(paragraphs)
        found = [
            "" if a.title or a.end is None else text[a.end : b.start] for a, b in pairwise(edus)
        ]
        odd = (k for k, gap in enumerate(found, 1) if gap and (gap != " " or k in opening))
        guess = Prose(edus, opening).before
        return found if any(found[k - 1] != guess(k) for k in odd) else None

    def never_cut(self) -> set[int]:
        """The tokens that open no EDU, whatever rules or a model may say."""
        tokens, starts = self.tokens, self.tokens.starts
        found = set(compress(count(1), map(eq, starts, starts[1:])))  # inside a contraction
        for hyphen in _INNER_HYPHEN.finditer(tokens.text):
            found.update(
                range(bisect_left(starts, hyphen.start()), bisect_left(starts, hyphen.end() + 1))
            )
        found.difference_update(tokens.sentences)
        return found if self.whole is None else found | conventions.never_cut(tokens, self.whole)
