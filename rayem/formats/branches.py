"""What the treebank formats share: nodes as lists of branches, and an escape for text."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import BinaryIO, NamedTuple

from rayem.core.document import Edu
from rayem.core.nodes import Node, nuclei
from rayem.core.text import UNSAFE
from rayem.core.tree import Tree

PLACEHOLDER = "unlabeled"  # stands where a format demands a relation and the tree has none

_REFERENCE = re.compile(r"&#([0-9]{1,5});")
_UNDECODED = re.compile("[\udc80-\udcff]")


class MalformedError(ValueError):
    """A file is not in its format. Whoever knows the file's name reports it."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Branch(NamedTuple):
    """A child node: its span, and its role and relation within its parent."""

    start: int
    end: int
    role: str = "N"  # or S; "" if unknown
    relation: str = PLACEHOLDER


class Builder:
    """Collects a tree's nodes from the leaves up."""

    def __init__(self) -> None:
        self.nodes: list[list[Branch]] = []

    def join(self, branches: Sequence[Branch], line: int | None = None) -> tuple[int, int]:
        """Adds the node over these branches, and gives its span. One branch makes no node."""
        ordered = sorted(branches)
        for left, right in pairwise(ordered):
            if left.end != right.start:
                raise MalformedError(
                    f"a node joins EDU {left.end} to EDU {right.start + 1} without those between "
                    "them; rayem reads only trees whose spans are continuous",
                    line,
                )
        if len(ordered) > 1:
            self.nodes.append(ordered)
        return ordered[0].start, ordered[-1].end

    def finish(self, id: str, source: str, texts: list[str], roots: list[Branch]) -> Tree:
        if not texts:
            raise MalformedError("it holds no EDUs")
        self.join([Branch(root.start, root.end) for root in roots])
        nodes = sorted(self.nodes, key=lambda node: (node[0].start, -node[-1].end))
        tree = Tree(id, source, list(map(Edu, texts)), [(n[0].start, n[-1].end) for n in nodes])
        tree.joined = len(roots) > 1
        if nodes and all(branch.role for node in nodes for branch in node):
            tree.nuclearity = ["".join(branch.role for branch in node) for node in nodes]
        if any(branch.relation not in ("span", PLACEHOLDER) for node in nodes for branch in node):
            tree.relations = [[branch.relation for branch in node] for node in nodes]
        return tree


def labels(node: Node) -> list[tuple[Node, str, str]]:
    """Each child with the role and the relation to write for it, also where it has none."""
    central = set(nuclei(node))
    return [
        (
            child,
            "N" if child in central else "S",
            child.fine_relation
            or child.relation
            or ("span" if child in central and len(central) == 1 else PLACEHOLDER),
        )
        for child in node.children
    ]


def reserved(pattern: str, allowed: str = "") -> re.Pattern[str]:
    """The single characters to escape: a format's own, controls, and an & that would mislead."""
    controls = f"(?![{allowed}])" * bool(allowed) + f"[{UNSAFE}]"
    return re.compile(rf"{pattern}|{controls}|&(?=#[0-9]{{1,5}};)|\A\s|\s\Z")


def escape(text: str, characters: re.Pattern[str]) -> str:
    return characters.sub(lambda found: f"&#{ord(found[0])};", text)


def unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = int(found[1])
        return found[0] if 0xD800 <= code <= 0xDFFF else chr(code)

    return _REFERENCE.sub(character, text)


def decode(data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MalformedError("it is not UTF-8; save it as UTF-8", line) from None


def lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """A file's lines with their numbers, read one at a time."""
    text = io.TextIOWrapper(stream, "utf-8-sig", errors="surrogateescape")
    for number, line in enumerate(text, 1):
        if _UNDECODED.search(line):
            raise MalformedError("it is not UTF-8; save it as UTF-8", number)
        yield number, line
