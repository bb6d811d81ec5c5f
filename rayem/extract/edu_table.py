"""Trees as a table with a row for each EDU."""

from bisect import bisect_right
from typing import Any

import pyarrow as pa

from rayem.core.nodes import heads
from rayem.core.tree import Tree

SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "edu": pa.int32(),
        "text": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "sentence": pa.int32(),
        "paragraph": pa.int32(),
        "parent": pa.int32(),
        "role": pa.string(),
        "relation": pa.string(),
        "depth": pa.int32(),
    }
)


def edu_table(tree: Tree) -> pa.Table:
    """The tree as dependencies: each EDU hangs on the EDU that heads the node above its own."""
    rows: list[dict[str, Any]] = [
        {"id": tree.id, "edu": k, "text": edu.text, "start": edu.start, "end": edu.end, "depth": 0}
        | {"sentence": _number(tree.sentences, k), "paragraph": _number(tree.paragraphs, k)}
        for k, edu in enumerate(tree.edus)
    ]
    root = tree.root
    head = heads(root)
    rows[head[root]]["role"] = "N" if tree.nuclearity or not tree.spans else None
    for node in reversed(head):
        for child in node.children:
            if head[child] != head[node]:
                link = {"parent": head[node], "role": child.role, "relation": child.relation}
                rows[head[child]] |= link | {"depth": rows[head[node]]["depth"] + 1}
    return pa.Table.from_pylist(rows, SCHEMA)


def _number(starts: list[int], edu: int) -> int | None:
    return bisect_right(starts, edu) - 1 if starts else None
