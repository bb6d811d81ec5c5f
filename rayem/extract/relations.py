"""A tree's relations as rows: a satellite with its nucleus, or two neighbouring nuclei."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pyarrow as pa

from rayem.core.nodes import Node, nuclei
from rayem.core.relations import SPAN, relation_class
from rayem.core.tree import Tree
from rayem.extract.outline import Outline
from rayem.formats.branches import PLACEHOLDER
from rayem.options import ExtractOptions

FIELDS = dict.fromkeys(("relation", "fine_relation", "nuclearity"), pa.string())
FIELDS["confidence"] = pa.float64()
for _side in ("nucleus", "satellite"):
    FIELDS |= {_side: pa.string(), f"{_side}_start": pa.int32(), f"{_side}_end": pa.int32()}


def relation_rows(tree: Tree, wanted: ExtractOptions) -> Iterator[dict[str, Any]]:
    """Parents come first. A phrase may be in either text, whatever its case and white space."""
    outline, names = Outline(tree), set(map(str.lower, wanted.relation))
    phrase = folded(wanted.contains or "")
    for node in tree.walk():
        if wanted.min_confidence and (node.confidence or 0) < wanted.min_confidence:
            continue
        for nucleus, other in pairs(node):
            relation, fine = _names(other)
            if names and names.isdisjoint(map(str.lower, filter(None, (relation, fine)))):
                continue
            first, second = (outline.excerpt((each.start, each.end)) for each in (nucleus, other))
            if not phrase or phrase in folded(first.text) or phrase in folded(second.text):
                in_order = sorted((nucleus, other), key=lambda each: each.start)
                roles = "".join(each.role or "" for each in in_order) or None
                values = relation, fine, roles, node.confidence, *first, *second
                yield dict(zip(FIELDS, values, strict=True))


def pairs(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each two neighbouring nuclei, and each satellite after the nucleus that it belongs to."""
    core = nuclei(node)
    yield from pairwise(core)
    for satellite in (child for child in node.children if child not in core):
        yield (
            next((each for each in reversed(core) if each.start < satellite.start), core[0]),
            satellite,
        )


def _names(node: Node) -> tuple[str | None, str | None]:
    """The class and the fine relation. A treebank's file has the fine one in place of the class."""
    if not node.relation or node.relation in (SPAN, PLACEHOLDER):
        return None, None
    if node.fine_relation or (own := relation_class(node.relation)) == node.relation.lower():
        return node.relation, node.fine_relation
    return own, node.relation


def folded(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
