"""A tree's satellites with their nuclei, where a nucleus may be a clause that was interrupted."""

from collections.abc import Iterator

from rayem.core.nodes import Node, Span, nuclei
from rayem.core.relations import relation_class
from rayem.core.tree import Tree
from rayem.extract.relations import pairs

SAME_UNIT, ATTRIBUTION = "same-unit", "attribution"


class Clauses:
    def __init__(self, tree: Tree) -> None:
        self._nodes = list(tree.walk())
        # For each node, the nearest part of an interrupted clause that it is the core of.
        self._part: dict[Node, tuple[Node, Node]] = {}
        for node in self._nodes:
            core = nuclei(node)
            for child in core:
                if class_of(child) == SAME_UNIT:
                    self._part[child] = child, node
                elif len(core) == 1 and node in self._part:
                    self._part[child] = self._part[node]

    def satellites(self) -> Iterator[tuple[Node, Node, Node]]:
        """Each node that has a satellite, with the nucleus and that satellite."""
        for node in self._nodes:
            yield from ((node, core, other) for core, other in pairs(node) if other.role == "S")

    def causal_satellites(self) -> Iterator[Node]:
        return (other for _, _, other in self.satellites() if class_of(other) == "causal")

    def rest(self, node: Node) -> list[Node]:
        """The other parts of the clause that this node is the core of, if it is interrupted."""
        others = []
        while node in self._part:
            part, node = self._part[node]
            others += [child for child in nuclei(node) if child is not part]
        return others

    def whole(self, node: Node) -> list[Span]:
        """The node with the rest of its clause, without the speech tags that interrupt it."""
        spans, pending = [], [(node, False), *((other, True) for other in self.rest(node))]
        while pending:
            each, is_part = pending.pop()
            inner = [child for child in each.children if class_of(child) == SAME_UNIT]
            kept = [child for child in each.children if class_of(child) != ATTRIBUTION]
            if inner or (is_part and kept and len(kept) < len(each.children)):
                pending += ((child, True) for child in kept)
            else:
                spans.append((each.start, each.end))
        return sorted(spans)


def class_of(node: Node) -> str:
    return relation_class(node.relation or "")
