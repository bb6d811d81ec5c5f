"""What the viewer and the SVG picture share. In both, a node is on the row of its head EDU."""

import unicodedata
from collections import Counter

from rayem.core.nodes import Node
from rayem.core.relations import SPAN
from rayem.core.tree import Tree
from rayem.formats.branches import PLACEHOLDER

CLOSE = 0.2  # The links of a long list cannot collide, so they get only this part of a step.


def distances(head: dict[Node, int]) -> dict[Node, float]:
    """How many steps each node stands from the text. `head` is from `core.nodes.heads`."""
    found: dict[Node, float] = {}
    for node in head:
        steps = [0.0]
        for child in node.children:
            facing = child.start if head[child] > head[node] else child.end - 1
            in_list = head[node] != head[child] == facing and found[child] > 3
            steps.append(found[child] + (CLOSE if in_list else 1))
        found[node] = round(max(steps), 1)
    return found


def relation_shown(node: Node) -> str:
    return (
        ""
        if node.relation in (None, SPAN, PLACEHOLDER)
        else str(node.fine_relation or node.relation)
    )


def right_to_left(tree: Tree) -> bool:
    sample = "".join(edu.text[:40] for edu in tree.edus[:50])
    directions = Counter(map(unicodedata.bidirectional, sample))
    return directions["R"] + directions["AL"] > directions["L"]
