"""A discourse tree over a document's EDUs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rayem.core.document import Edu
from rayem.core.nodes import Node, Span, grow, walk
from rayem.core.passages import Passage, cut
from rayem.core.summary import pick

__all__ = ["Node", "Passage", "Span", "Tree"]


@dataclass
class Tree:
    """The inner nodes of a tree, as half-open spans of EDUs in pre-order from the root."""

    id: str
    source: str
    edus: list[Edu]
    spans: list[Span]
    sentences: list[int] = field(default_factory=list)  # the EDUs that open one; [] if unknown
    paragraphs: list[int] = field(default_factory=list)
    nuclearity: list[str] | None = None  # beside `spans`: a letter, N or S, for each child
    relations: list[list[str]] | None = None  # beside `spans`: a name for each child
    columns: dict[str, Any] = field(default_factory=dict)
    joined: bool = field(default=False, compare=False, repr=False)  # its file had several roots

    @property
    def root(self) -> Node:
        """The node over the whole document."""
        return grow(self.edus, self.paragraphs, self.spans, self.nuclearity, self.relations)

    def walk(self) -> Iterator[Node]:
        """Every node, leaves included: parents before children, from left to right."""
        return walk(self.root)

    def passages(self, budget: int, size: Callable[[str], int] = len) -> list[Passage]:
        """The document cut at its highest joints into pieces of at most `budget`.

        `size` measures a text: in characters, unless you pass a token counter. An EDU is never
        cut, so one that is over the budget is a passage by itself.
        """
        return cut(self.root, budget, size)

    def summary(self, budget: int, size: Callable[[str], int] = len) -> list[Edu]:
        """The most nuclear EDUs whose sizes add up to at most `budget`, in the text's order."""
        return [self.edus[k] for k in pick(self.root, budget, size)]
