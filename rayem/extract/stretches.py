"""A tree's text as one string, for rows that begin or end inside an EDU."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from rayem.core.nodes import Span
from rayem.core.tree import Tree
from rayem.extract.outline import Outline

_LETTER = re.compile(r"[^\W_]")
_LEADING = re.compile(r"[\s,;:，：、،]*(?:-\s+|[–—―](?!\d)\s*)?")


class Stretch(NamedTuple):
    """The characters from `start` up to `end` of a `Text`."""

    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def holds(self, other: "Stretch") -> bool:
        return self.start <= other.start and other.end <= self.end


class Text:
    def __init__(self, tree: Tree) -> None:
        self._edus, self._starts = tree.edus, []
        outline, pieces, length = Outline(tree), [], 0
        for k, edu in enumerate(tree.edus):
            gap = outline.prose.before(k) if k else ""
            pieces += [gap, edu.text]
            self._starts.append(length + len(gap))
            length += len(gap) + len(edu.text)
        self.string = "".join(pieces)
        self.sentences = list(map(self.of_edus, outline.sentences))
        self.paragraphs = list(map(self.of_edus, outline.paragraphs))

    def __getitem__(self, stretch: tuple[int, int]) -> str:
        return self.string[stretch[0] : stretch[1]]

    def of_edus(self, span: Span) -> Stretch:
        last = span[1] - 1
        return Stretch(self._starts[span[0]], self._starts[last] + len(self._edus[last].text))

    def sentence(self, position: int) -> Stretch:
        return around(self.sentences, position)

    def paragraph(self, position: int) -> Stretch:
        return around(self.paragraphs, position)

    def has_words(self, start: int, end: int) -> bool:
        return bool(_LETTER.search(self.string, start, end))

    def trimmed(self, start: int, end: int) -> Stretch:
        """Without the white space at its ends, and the punctuation of what comes before it."""
        if found := _LEADING.match(self.string, start, end):
            start = found.end()
        while end > start and (self.string[end - 1].isspace() or self.string[end - 1] in "–—―"):
            end -= 1
        return Stretch(start, end)

    def joined(self, stretches: Iterable[Stretch]) -> list[Stretch]:
        """In order, with those made one that overlap or have no word between them."""
        found: list[Stretch] = []
        for each in sorted(stretches):
            if found and not self.has_words(found[-1].end, each.start):
                found[-1] = Stretch(found[-1].start, max(found[-1].end, each.end))
            elif self.has_words(*each):
                found.append(each)
        return [self.trimmed(*each) for each in found]

    def offsets(self, stretch: Stretch) -> tuple[int, int] | None:
        """Where it stands in the document's text. A title column is not part of that."""
        first = bisect_right(self._starts, stretch.start) - 1
        last = max(bisect_left(self._starts, stretch.end) - 1, first)
        opening, closing = self._edus[first], self._edus[last]
        if opening.title or opening.start is None or closing.end is None:
            return None
        after = self._starts[last] + len(closing.text) - stretch.end
        return opening.start + stretch.start - self._starts[first], closing.end - after

    def columns(self, name: str, parts: Sequence[Stretch]) -> dict[str, Any]:
        """A row's text of this name, with the offsets of its first and its last character."""
        placed = list(filter(None, map(self.offsets, parts)))
        start, end = (placed[0][0], placed[-1][1]) if placed else (None, None)
        text = " ".join(self[part] for part in parts) if parts else None
        return {name: text, f"{name}_start": start, f"{name}_end": end}

    def whole_sentences(self, parts: Sequence[Stretch]) -> Stretch:
        start, end = min(part.start for part in parts), max(part.end for part in parts)
        return Stretch(self.sentence(start).start, self.sentence(end - 1).end)


def text_fields(*names: str) -> dict[str, pa.DataType]:
    """The types of what `Text.columns` gives for these names."""
    kinds = {"": pa.string(), "_start": pa.int32(), "_end": pa.int32()}
    return {name + suffix: kind for name in names for suffix, kind in kinds.items()}


def around(stretches: Sequence[Stretch], position: int) -> Stretch:
    """Of stretches in order, the last that starts at or before this position, or else the first."""
    return stretches[max(bisect_right(stretches, position, key=lambda s: s.start) - 1, 0)]


def overlapping(stretches: Sequence[Stretch], other: Stretch) -> Iterator[Stretch]:
    """Of stretches that are in order and apart, those that share a character with `other`."""
    k = bisect_right(stretches, other.start, key=lambda s: s.end)
    while k < len(stretches) and stretches[k].start < other.end:
        yield stretches[k]
        k += 1


def without(stretch: Stretch, holes: Iterable[Stretch]) -> list[Stretch]:
    """What is left of it. The holes are in order."""
    pieces, start = [], stretch.start
    for hole in holes:
        pieces.append(Stretch(start, min(hole.start, stretch.end)))
        start = max(start, hole.end)
    return [piece for piece in (*pieces, Stretch(start, stretch.end)) if piece.size > 0]
