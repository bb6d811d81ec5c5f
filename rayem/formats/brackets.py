"""Brackets as NLTK reads them, a tree a line: `(DOC=a (NS (EDU Prices rose) (EDU as ...)))`.

A node's label is its nuclearity, or X, and then any relations: `NS:span,cause`.

Brackets in the text become -LRB- and -RRB-. On reading, any bracket that holds only words is an
EDU, and a tree without `DOC=` takes the file's name, with :2, :3 and so on after the first.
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
    escape,
    lines,
    reserved,
    unescape,
)

_TOKEN = re.compile(r"\([^\s()]*|\)|[^\s()]+")
# One space between two words parts the leaves. NLTK reads a backslash and a bracket as a word.
_TEXT = reserved(r"[^\S ]|(?<=\s) |-(?=[LR]RB)|\\\Z")
_NAME = reserved(r"[\s(),\\]")
# As in ParseTree('Joint[N][N]', ['a', 'b']), whose text would otherwise pass for one EDU.
_HILDA = re.compile(r"""\[?ParseTree\Z|\((?:u?['"]|[\w-]+\[[NS]]\[[NS]])""")
_BRACKET = re.compile("-([LR])RB-")


@dataclass
class _Open:
    label: str
    line: int
    words: list[str] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)


def read(stream: BinaryIO, id: str, source: str) -> Iterator[Tree]:
    builder, count = Builder(), 0
    stack: list[_Open] = []
    texts: list[str] = []
    for line, content in lines(stream):
        for token in _TOKEN.findall(content):
            if _HILDA.match(token) and (token[0] == "(" or not stack):
                raise MalformedError(
                    "it is in the notation of the HILDA and Feng-Hirst parsers, which rayem does "
                    "not read; convert it to .rs3 or .dis first",
                    line,
                )
            if token[0] == "(":
                stack.append(_Open(token[1:], line))
            elif not stack:
                raise MalformedError(f"unexpected {token[:30]!r} outside a tree", line)
            elif token != ")":
                stack[-1].words.append(token)
            else:
                node = stack.pop()
                span = _close(node, builder, texts)
                if stack:
                    stack[-1].spans.append(span)
                    continue
                count += 1
                name = id if count == 1 else f"{id}:{count}"
                if node.label.startswith("DOC="):
                    name = unescape(node.label.removeprefix("DOC="))
                yield builder.finish(name, f"{source}:{node.line}", texts, [Branch(*span)])
                builder, texts = Builder(), []
    if stack:
        raise MalformedError("this tree's bracket is never closed", stack[0].line)


def _close(node: _Open, builder: Builder, texts: list[str]) -> tuple[int, int]:
    if not node.spans:
        text = _BRACKET.sub(lambda found: "()"[found[1] == "R"], " ".join(node.words))
        texts.append(unescape(text))
        return len(texts) - 1, len(texts)
    if node.words:
        raise MalformedError(f"{node.words[0][:30]!r} is in no EDU; write (EDU words)", node.line)
    letters, _, names = node.label.partition(":")
    width = len(node.spans)
    roles = list(letters) if len(letters) == width and not letters.strip("NS") else [""] * width
    relations = [unescape(name) for name in names.split(",")]
    if len(relations) != width:
        relations = [PLACEHOLDER] * width
    children = zip(node.spans, roles, relations, strict=True)
    return builder.join([Branch(*span, role, name) for span, role, name in children])


def write(tree: Tree) -> str:
    parts = [f"(DOC={escape(tree.id, _NAME)}"]
    pending: list[Node | None] = [None, tree.root]  # None closes a bracket
    while pending:
        node = pending.pop()
        if node is None:
            parts.append(")")
        elif node.children:
            parts.append(f" ({node.nuclearity or 'X'}")
            if tree.relations:
                names = (child.fine_relation or child.relation or "" for child in node.children)
                parts.append(":" + ",".join(escape(name, _NAME) for name in names))
            pending += [None, *reversed(node.children)]
        else:
            text = escape(node.text, _TEXT).replace("(", "-LRB-").replace(")", "-RRB-")
            parts.append(f" (EDU {text})")
    return "".join(parts) + "\n"
