"""A tree's spans as linked nodes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rayem.core.document import Edu

Span = tuple[int, int]


def usual_gap(opens_paragraph: bool) -> str:
    return "\n\n" if opens_paragraph else " "


@dataclass(frozen=True, slots=True)
class Prose:
    """Joins a document's EDUs into text, with the white space that likely stood between them."""

    edus: Sequence[Edu]
    paragraphs: frozenset[int]
    gaps: Sequence[str] | None = None  # what did stand there, if that is known

    def gap(self, edu: int) -> int | None:
        """How many characters stood before this EDU, if the offsets tell."""
        left, right = self.edus[edu - 1], self.edus[edu]
        if left.end is None or right.start is None or left.title != right.title:
            return None
        return max(right.start - left.end, 0)

    def before(self, edu: int) -> str:
        if self.gaps and self.gap(edu) == len(self.gaps[edu - 1]):
            return self.gaps[edu - 1]
        return usual_gap(edu in self.paragraphs)[: self.gap(edu)]

    def text(self, start: int, end: int) -> str:
        rest = (self.before(k) + self.edus[k].text for k in range(start + 1, end))
        return self.edus[start].text + "".join(rest)


@dataclass(eq=False, slots=True)
class Node:
    """The EDUs from `start` up to `end`. A leaf is one EDU and has no children."""

    start: int
    end: int
    _prose: Prose = field(repr=False)
    depth: int = 0
    role: str | None = None  # N or S within its parent; None at the root, or if unknown
    relation: str | None = None  # to its parent; `span` for the nucleus beside a satellite
    children: list[Node] = field(default_factory=list, repr=False)
    fine_relation: str | None = None  # within the class `relation`, if the model names one
    confidence: float | None = None  # that its span, and its children's roles and class, are right

    @property
    def text(self) -> str:
        return self._prose.text(self.start, self.end)

    @property
    def nuclearity(self) -> str | None:
        """The children's roles, such as NS."""
        return "".join(child.role or "" for child in self.children) or None


def grow(
    prose: Prose,
    spans: Sequence[Span],
    of_children: Mapping[str, Sequence[Sequence[str]] | None],
    confidence: Sequence[float] | None,
) -> Node:
    """Links the spans and returns the root. A `ValueError` says why they are not a tree.

    `of_children` has, under an attribute of `Node`, its value for each child of each span.
    """
    if not (edus := prose.edus):
        raise ValueError("there are no EDUs")
    if len(edus) > 1 and (not spans or tuple(spans[0]) != (0, len(edus))):
        raise ValueError(f"the first span must be the root, [0, {len(edus)}]")
    root = Node(0, len(edus), prose)
    inner = [root] if len(edus) > 1 else []
    pending = [(root, 0)] if inner else []  # a node, and where its next child starts
    while pending:
        parent, start = pending.pop()
        child = Node(start, start + 1, prose, parent.depth + 1)
        if len(inner) < len(spans) and spans[len(inner)][0] == start:
            child.end = spans[len(inner)][1]
            if not start + 1 < child.end <= parent.end - (start == parent.start):
                break
            inner.append(child)
        parent.children.append(child)
        if child.end < parent.end:
            pending.append((parent, child.end))
        if child.end > start + 1:
            pending.append((child, start))
    if len(inner) < len(spans):
        raise ValueError(
            f"span {list(spans[len(inner)])} does not fit: spans hold two or more EDUs, "
            "nest, and come once each, in pre-order"
        )
    for name, labels in of_children.items():
        if labels is not None and list(map(len, labels)) != [len(n.children) for n in inner]:
            field = "nuclearity" if name == "role" else f"{name}s"
            raise ValueError(f"{field} must have an entry for each span, with one item a child")
        for node, values in zip(inner, labels or (), strict=False):
            for child, value in zip(node.children, values, strict=True):
                setattr(child, name, value)
    if confidence is not None and len(confidence) != len(inner):
        raise ValueError("confidence must have a number for each span")
    for node, probability in zip(inner, confidence or (), strict=False):
        node.confidence = probability
    return root


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def nuclei(node: Node) -> list[Node]:
    """The children that are nuclei: all of them, where none is marked."""
    return [child for child in node.children if child.role == "N"] or node.children


def heads(root: Node) -> dict[Node, int]:
    """The EDU that stands for each node: that of its first nucleus. Children precede parents."""
    found: dict[Node, int] = {}
    for node in reversed(list(walk(root))):
        found[node] = found[nuclei(node)[0]] if node.children else node.start
    return found
