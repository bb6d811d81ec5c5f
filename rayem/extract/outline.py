"""A tree's sentences and headings. A tree does not record headings, so its text is read again."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from rayem.core.nodes import Span
from rayem.core.relations import relation_class
from rayem.core.tree import Tree
from rayem.text import layout

CLOSERS = " \"'”’»«“)]」』）*_"  # may follow the mark that ends a sentence
STOPS = tuple(".!?…。！？؟।")

_MARKS = re.compile(r"\A(?:#{1,6} |(?:= ?)+)|\s(?:#+|[-=]{3,})\Z|(?: ?=){1,6}\Z")
_WIKI_HEADING = re.compile(r"((?:= ?){1,6}).*=")
_WITHIN_SENTENCES = ("attribution", "same-unit")  # classes of relations
_HEADINGS = ("organization", "textual-organization", "preparation")


@dataclass(frozen=True, slots=True)
class Heading:
    span: Span
    path: tuple[str, ...]  # the headings that it stands under, outermost first, and then its own


class Excerpt(NamedTuple):
    text: str
    start: int | None  # in the document's text
    end: int | None


class Outline:
    def __init__(self, tree: Tree) -> None:
        self.prose = tree.prose
        count = len(tree.edus)
        self.paragraphs = list(pairwise(sorted({0, *tree.paragraphs, count})))
        starts = tree.sentences or _guess_sentences(tree)
        starts = [k for k in starts if 0 < k < count and not self._inside_word(k)]
        self.sentences = list(pairwise(sorted({0, *starts, *tree.paragraphs, count})))
        self.headings: list[Heading] = []
        above: dict[int, str] = {}  # by rank
        for span, text, rank in self._ranked():
            above = {higher: name for higher, name in above.items() if higher < rank}
            above[rank] = _MARKS.sub("", " ".join(text.split())).strip()
            self.headings.append(Heading(span, tuple(above.values())))

    def above(self, edu: int) -> tuple[str, ...]:
        """The headings that this EDU stands under, outermost first."""
        found = bisect_right(self.headings, edu, key=lambda heading: heading.span[0])
        return self.headings[found - 1].path if found else ()

    def body(self) -> list[Span]:
        """The sentences that are in no heading."""
        headed = {edu for heading in self.headings for edu in range(*heading.span)}
        return [span for span in self.sentences if span[0] not in headed]

    def offsets(self, span: Span) -> tuple[int | None, int | None]:
        """Where these EDUs stand in the document's text. A title column is not part of it."""
        edus = self.prose.edus
        first = next((edus[k] for k in range(*span) if not edus[k].title), None)
        return (first.start, edus[span[1] - 1].end) if first else (None, None)

    def excerpt(self, span: Span) -> Excerpt:
        """These EDUs as the text has them. A title column is left out, unless it is alone."""
        first, end = span
        first = next((k for k in range(first, end) if not self.prose.edus[k].title), first)
        return Excerpt(self.prose.text(first, end), *self.offsets((first, end)))

    def _inside_word(self, edu: int) -> bool:
        """A sentence splitter may be misled by the full stop of "v1.x"."""
        return self.prose.gap(edu) == 0 and self.prose.edus[edu - 1].text.endswith(".")

    def _ranked(self) -> list[tuple[Span, str, int]]:
        """The paragraphs that are headings, each with its text and rank. A title column's is 0."""
        title = [span for span in self.paragraphs if self.prose.edus[span[1] - 1].title]
        body = self.paragraphs[len(title) :]
        texts = [self.prose.text(*span).strip() for span in body]
        ranks = {p.start: p.rank for p in layout.paragraphs("\n\n".join(texts), "blank")}
        ranked = [(span, self.prose.text(*span), 0) for span in title]
        starts = accumulate((len(text) + 2 for text in texts), initial=0)
        for span, text, start in zip(body, texts, starts, strict=False):
            wiki = _WIKI_HEADING.fullmatch(text)
            if rank := wiki[1].count("=") if wiki else ranks.get(start):
                ranked.append((span, text, rank))
        return ranked


def ends_sentence(text: str) -> bool:
    return text.rstrip(CLOSERS).endswith(STOPS)


def _guess_sentences(tree: Tree) -> list[int]:
    """The EDUs that open a sentence in a treebank's file, which does not mark them.

    A headline or a date ends in no punctuation. It counts as a sentence if the tree makes it a
    heading, or if a capital follows that opens no reported clause. In a script without capitals,
    it counts if the tree joins it to more than the rest of one sentence.
    """
    stops = [k + 1 for k, edu in enumerate(tree.edus) if ends_sentence(edu.text)]
    found = set(stops)
    for node in tree.walk():
        for left, right in pairwise(node.children):
            last = tree.edus[left.end - 1].text.rstrip(CLOSERS)[-1:]
            opening = tree.edus[right.start].text.lstrip("\"'“‘„«» ")
            if not last.isalnum() or opening[:1].islower():
                continue
            capital = opening[:1].isupper() and not re.match(r"I\b", opening)
            classes = {relation_class(part.relation or "") for part in (left, right)}
            stops_inside = bisect_right(stops, right.end - 1) - bisect_right(stops, left.start)
            if not classes.isdisjoint(_HEADINGS) or (
                classes.isdisjoint(_WITHIN_SENTENCES) and (capital or stops_inside)
            ):
                found.add(right.start)
    return sorted(found)
