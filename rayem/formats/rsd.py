"""GUM's `.rsd`: an EDU a line, with its head, its relation and the height at which it attaches.

The height orders a head's dependents, and those of equal height form one node. The first of several
nuclei has no relation of its own here, so it takes the second's.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple

from rayem.core.nodes import heads, nuclei
from rayem.core.tree import Tree
from rayem.formats.branches import (
    Branch,
    Builder,
    MalformedError,
    decode,
    escape,
    labels,
    reserved,
    unescape,
)

_TEXT = reserved(r"\t")


class _Row(NamedTuple):
    height: int
    satellite: bool
    edu: int
    head: str
    relation: str
    line: int


def read(stream: BinaryIO, id: str, source: str) -> Iterator[Tree]:
    texts, rows = _rows(decode(stream.read()))
    below = defaultdict(list)
    for row in rows.values():
        if row.head != "0" and row.head not in rows:
            raise MalformedError(f"head {row.head!r} is not in the file", row.line)
        below[None if row.head == "0" else rows[row.head].edu].append(row)
    order = list(below[None])
    for row in order:
        order += below[row.edu]
    if lost := set(rows.values()) - set(order):
        raise MalformedError("this EDU's heads form a cycle", min(row.line for row in lost))

    builder = Builder()
    spans: dict[int, tuple[int, int]] = {}  # of an EDU with all that depends on it
    for row in reversed(order):
        span = row.edu, row.edu + 1
        for (_, satellite), level in groupby(sorted(below[row.edu]), lambda row: row[:2]):
            branches = [Branch(*spans[r.edu], "NS"[satellite], r.relation) for r in level]
            head = Branch(*span, "N", "span" if satellite else branches[0].relation)
            span = builder.join([head, *branches], row.line)
        spans[row.edu] = span
    yield builder.finish(id, source, texts, [Branch(*spans[row.edu]) for row in below[None]])


def _rows(data: str) -> tuple[list[str], dict[str, _Row]]:
    texts: list[str] = []
    rows: dict[str, _Row] = {}
    for line, content in enumerate(data.split("\n"), 1):
        if not content.strip() or content.startswith("#"):
            continue
        cells = [cell.strip() for cell in content.split("\t")]
        if len(cells) < 8:
            raise MalformedError(f"it has {len(cells)} tab-separated columns, not 10", line)
        if cells[0] in rows:
            raise MalformedError(f"id {cells[0]!r} is used twice; a file holds one tree", line)
        if cells[2] != "_" and not (cells[2].isdecimal() and len(cells[2]) < 10):
            raise MalformedError(f"the height in column 3 is {cells[2]!r}, not a number", line)
        height, label = int(cells[2].replace("_", "0")), cells[7]
        name = unescape(label[:-2] if label.endswith(("_r", "_m")) else label)
        rows[cells[0]] = _Row(height, not label.endswith("_m"), len(texts), cells[6], name, line)
        texts.append(unescape(cells[1]))
    return texts, rows


def write(tree: Tree) -> str:
    head = heads(tree.root)
    links = [(0, 0, "ROOT")] * len(tree.edus)
    heights = [0] * len(tree.edus)  # how many nodes each EDU heads so far
    for node in head:  # children come before their parents
        if node.children:
            first = nuclei(node)[0]
            for child, role, name in labels(node):
                if child is not first:
                    label = escape(name, _TEXT) + ("_m" if role == "N" else "_r")
                    links[head[child]] = heights[head[node]], head[node] + 1, label
            heights[head[node]] += 1
    return "".join(
        f"{k}\t{escape(edu.text, _TEXT)}\t{height}\t_\t_\t_\t{parent}\t{label}\t_\t_\n"
        for k, (edu, (height, parent, label)) in enumerate(zip(tree.edus, links, strict=True), 1)
    )
