"""A discourse tree over a document's EDUs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rayem.core.document import Edu
from rayem.core.nodes import Node, Span, grow, walk

__all__ = ["Node", "Span", "Tree"]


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
