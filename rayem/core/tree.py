"""A discourse tree over a document's EDUs.

A field of `Tree` is declared here and nowhere else. Its annotation gives its key in JSONL, its
column in Parquet and Ray Data, and the check of a file that holds it.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from rayem.core.document import Edu
from rayem.core.nodes import Node, Prose, Span, grow, walk

__all__ = ["BASIC_FIELDS", "FIELDS", "OPTIONAL_FIELDS", "Node", "Span", "Tree", "kept_name"]

_OPTIONAL = {"optional": True}


@dataclass
class Tree:
    """The inner nodes of a tree, as half-open spans of EDUs in pre-order from the root.

    The four fields after `spans` have an entry for each span. `fine_relations` has `causal-cause`
    where `relations` has `causal`, and `confidence` is the probability that the span, its
    nuclearity and its class are all right. `language` is None if the text is too short to tell.
    `gaps` has what stood between each two EDUs, unless that was always a space or a blank line.
    """

    id: str
    source: str
    language: str | None = field(default=None, kw_only=True, metadata=_OPTIONAL)
    model: str | None = field(default=None, kw_only=True, metadata=_OPTIONAL)
    edus: list[Edu]
    sentences: list[int] = field(default_factory=list, kw_only=True)  # the EDUs that open one
    paragraphs: list[int] = field(default_factory=list, kw_only=True)
    spans: list[Span]
    nuclearity: list[str] | None = None  # a letter, N or S, for each child
    relations: list[list[str]] | None = None  # a name for each child; a model gives its class
    fine_relations: list[list[str]] | None = field(default=None, kw_only=True, metadata=_OPTIONAL)
    confidence: list[float] | None = field(default=None, kw_only=True, metadata=_OPTIONAL)
    gaps: list[str] | None = field(default=None, kw_only=True, metadata=_OPTIONAL)
    columns: dict[str, Any] = field(default_factory=dict)
    joined: bool = field(default=False, compare=False, repr=False)  # its file had several roots
    # From Parquet, each kept column as an Arrow array of one value, which knows its exact type.
    cells: dict[str, Any] = field(default_factory=dict, kw_only=True, compare=False, repr=False)

    @property
    def prose(self) -> Prose:
        return Prose(self.edus, frozenset(self.paragraphs), self.gaps)

    @property
    def root(self) -> Node:
        """The node over the whole document."""
        of_children = {
            "role": self.nuclearity,
            "relation": self.relations,
            "fine_relation": self.fine_relations,
        }
        return grow(self.prose, self.spans, of_children, self.confidence)

    def walk(self) -> Iterator[Node]:
        """Every node, leaves included: parents before children, from left to right."""
        return walk(self.root)


FIELDS: dict[str, Any] = {f.name: f.type for f in fields(Tree)[:-3]}  # those that a file holds
# A row has these all or not at all. A tree without them may keep columns of the same names.
OPTIONAL_FIELDS = tuple(f.name for f in fields(Tree) if f.metadata)
BASIC_FIELDS = tuple(name for name in FIELDS if name not in OPTIONAL_FIELDS)


def kept_name(column: str, taken: Container[str], others: Container[str] = ()) -> str:
    """A kept column's name beside the fields in `taken`, and beside the other kept columns."""
    name = column
    while name in taken or (name != column and name in others):
        name = f"input_{name}"
    return name
