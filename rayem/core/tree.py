"""A discourse tree over a document's EDUs."""

from dataclasses import dataclass, field
from typing import Any

from rayem.core.document import Edu

Span = tuple[int, int]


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
