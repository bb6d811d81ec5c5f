"""A tree drawn with box characters."""

import shutil
import textwrap

from rayem.core.relations import SPAN
from rayem.core.text import printable
from rayem.core.tree import Tree

MAX_LEVELS = 24  # a deeper branch starts again at the margin, behind its depth
MIN_TEXT = 30  # columns


def draw(tree: Tree, width: int | None = None) -> str:
    """The id, and then an EDU a line. N marks a nucleus, S a satellite, [...] a relation."""
    width = width or shutil.get_terminal_size((100, 24)).columns
    lines = [printable(tree.id)]
    rails: list[str] = []  # for each level, what runs down past the lines below
    ends: list[int] = []  # of the nodes above
    joints: list[str] = []  # the levels that start on this line
    for node in tree.walk():
        del ends[node.depth :]
        if node.depth:
            del rails[node.depth - 1 :]
            last = node.end == ends[-1]
            joint = "┬" if joints or len(lines) == 1 else "╰" if last else "├"
            joints.append(joint + (node.role or "─"))
            rails.append("  " if last else "│ ")
        ends.append(node.end)
        named = node.relation not in (None, "", SPAN)
        if node.children and not named:
            continue
        hidden = max(node.depth - 1, 0) // MAX_LEVELS * MAX_LEVELS
        margin = f"{hidden}» " if hidden else ""
        above = rails[hidden : len(rails) - len(joints)]
        first = margin + "".join(above + joints[-(node.depth - hidden) :])
        first += "╮ " if node.children else "─ "
        rest = " " * len(margin) + "".join(rails[hidden:]) + ("│ " if node.children else "  ")
        text = f"[{node.relation}] " * named + ("" if node.children else _text(tree, node.start))
        text = " ".join(printable(text).split())
        wrapped = textwrap.wrap(text, max(width - len(first), MIN_TEXT)) or [""]
        lines += [(first + wrapped[0]).rstrip(), *(rest + line for line in wrapped[1:])]
        joints.clear()
    return "\n".join(lines)


def _text(tree: Tree, number: int) -> str:
    """An EDU's text, or its offsets if the tree was written without text."""
    edu = tree.edus[number]
    return edu.text or (f"(characters {edu.start} to {edu.end})" if edu.end else "")
