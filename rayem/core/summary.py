"""An extract of a document, chosen by nuclearity."""

from collections.abc import Callable

from rayem.core.errors import UsageError
from rayem.core.nodes import Node, nuclei, walk


def heads(root: Node) -> dict[Node, int]:
    """The EDU that stands for each node: that of its first nucleus."""
    found: dict[Node, int] = {}
    for node in reversed(list(walk(root))):
        found[node] = found[nuclei(node)[0]] if node.children else node.start
    return found


def pick(root: Node, budget: int, size: Callable[[str], int]) -> list[int]:
    """EDUs under the fewest satellites first, then those that head the highest nodes.

    An EDU that does not fit is passed over, and so are the satellites that lean on it.
    """
    if budget < 1:
        raise UsageError(f"The budget must be at least 1, not {budget}.")
    if root.children and root.nuclearity is None:
        raise UsageError("This tree has no nuclearity, which a summary needs.")
    head = heads(root)
    rank = {head[root]: (0, 0)}
    leans: dict[int, int | None] = {head[root]: None}
    for node in walk(root):
        for child in node.children:
            if head[child] != head[node]:
                satellite = child.role == "S"
                rank[head[child]] = rank[head[node]][0] + satellite, child.depth
                leans[head[child]] = head[node] if satellite else leans[head[node]]

    chosen: set[int] = set()
    for edu in sorted(rank, key=lambda edu: (rank[edu], edu)):
        cost = size(root._prose.edus[edu].text)
        if cost <= budget and (leans[edu] is None or leans[edu] in chosen):
            chosen.add(edu)
            budget -= cost
    return sorted(chosen)
