"""RST-DT's `.dis`: nested brackets, with EDUs counted from 1 and both ends included.

RST-DT's `<P>` is read as the end of a paragraph, and its `//TT_ERR` is ignored. Neither is written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from rayem.core.nodes import Node
from rayem.core.tree import Tree
from rayem.formats.branches import (
    PLACEHOLDER,
    Branch,
    Builder,
    MalformedError,
    decode,
    escape,
    labels,
    reserved,
    unescape,
)

MAX_INDENT = 40  # levels; with no limit, a deep tree's file would grow quadratically

_TOKEN = re.compile(
    r"""\s*(?: \(\s*(?P<open>Root|Nucleus|Satellite)\b
             | \(\s*(?:span|leaf)\s+(?P<span>\d{1,9}(?:\s+\d{1,9})?)\s*\)
             | \(\s*rel2par\s+(?P<relation>[^\s()]+)\s*\)
             | \(\s*text\s+_!(?P<text>.*?)_!(?://TT_ERR)?\s*\)
             | (?P<close>\))
             | //TT_ERR )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_TEXT = reserved(r"(?<=_)!|<(?=P>\Z)")
_NAME = reserved(r"[\s()]")


@dataclass
class _Open:
    role: str
    line: int
    relation: str = PLACEHOLDER
    claimed: list[int] | None = None
    branches: list[Branch] = field(default_factory=list)


def read(stream: BinaryIO, id: str, source: str) -> Iterator[Tree]:
    data = decode(stream.read()).rstrip()
    builder, stack = Builder(), [_Open("", 1)]
    texts: list[str] = []
    breaks: list[int] = []
    at, line = 0, 1
    while at < len(data):
        token = _TOKEN.match(data, at)
        if not token or (len(stack) == 1 and token.lastgroup not in ("open", None)):
            rest = data[at:].lstrip()
            line += data.count("\n", at, len(data) - len(rest))
            raise MalformedError(f"unexpected {rest[:30]!r}", line)
        at, line, node = token.end(), line + token[0].count("\n"), stack[-1]
        if token["open"]:
            stack.append(_Open("S" if token["open"][0] in "Ss" else "N", line))
        elif token["span"]:
            node.claimed = [int(number) for number in token["span"].split()]
        elif token["relation"]:
            node.relation = unescape(token["relation"])
        elif token["text"] is not None:
            text = token["text"].strip()
            node.branches.append(Branch(len(texts), len(texts) + 1))
            texts.append(unescape(text.removesuffix("<P>").rstrip()))
            breaks += [len(texts)] * text.endswith("<P>")
        elif token["close"]:
            stack.pop()
            stack[-1].branches.append(_close(node, builder))
    if len(stack) > 1:
        raise MalformedError("this node's bracket is never closed", stack[-1].line)
    tree = builder.finish(id, source, texts, stack[0].branches)
    if breaks:
        tree.paragraphs = [0, *(edu for edu in breaks if edu < len(texts))]
    yield tree


def _close(node: _Open, builder: Builder) -> Branch:
    if not node.branches:
        raise MalformedError("this node has neither text nor children", node.line)
    start, end = builder.join(node.branches)
    if node.claimed and (node.claimed[0], node.claimed[-1]) != (start + 1, end):
        raise MalformedError(
            f"this node claims EDUs {node.claimed[0]} to {node.claimed[-1]}, "
            f"but holds {start + 1} to {end}",
            node.line,
        )
    return Branch(start, end, node.role, node.relation)


def write(tree: Tree) -> str:
    lines = []
    pending: list[tuple[Node, str, str] | str] = [(tree.root, "", "")]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            lines.append(item)
            continue
        node, role, relation = item
        indent = "  " * min(node.depth, MAX_INDENT)
        kind = {"": "Root", "N": "Nucleus", "S": "Satellite"}[role]
        link = f" (rel2par {escape(relation, _NAME)})" if role else ""
        if node.children:
            lines.append(f"{indent}( {kind} (span {node.start + 1} {node.end}){link}")
            pending += [f"{indent})", *reversed(labels(node))]
        else:
            text = escape(node.text, _TEXT)
            lines.append(f"{indent}( {kind} (leaf {node.end}){link} (text _!{text}_!) )")
    return "\n".join(lines) + "\n"
