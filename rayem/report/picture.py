"""Trees as one SVG picture for a paper: black on white, with plain paths and text."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from rayem.core.nodes import heads
from rayem.core.text import printable
from rayem.core.tree import Tree
from rayem.report.geometry import distances, relation_shown, right_to_left
from rayem.report.viewer import templates

LINE, GAP, MARGIN = 16, 6, 10  # pixels: a line of text, between EDUs, around the picture
STEP, WIDEST_TREE = 16, 320  # pixels: between a node and its child, and of all the branches
LETTER = 6.3  # pixels that a lower-case letter takes at most, on average
COLUMNS = 64  # such letters in a line


def picture(trees: Sequence[tuple[str, Tree]]) -> str:
    """Each tree below the one before, under its caption if there are several."""
    figures = [_figure(tree, caption if len(trees) > 1 else "") for caption, tree in trees]
    title = _clean(", ".join(caption for caption, _ in trees))
    return templates().get_template("picture.svg").render(figures=figures, title=title)


def is_picture(opening: bytes) -> bool:
    """Whether a file that starts with these bytes is a picture that `picture` wrote."""
    return opening.startswith(b'<svg class="rayem-trees" ')


def _figure(tree: Tree, caption: str) -> dict[str, Any]:
    root = tree.root
    head = heads(root)
    distance = distances(head)
    links = [(node, child) for node in head for child in node.children]
    names = {head[c]: _clean(relation_shown(c)) for node, c in links if head[c] != head[node]}

    rows: list[dict[str, Any]] = []
    top = MARGIN + (LINE + GAP) * bool(caption)
    for k, edu in enumerate(tree.edus):
        text = _clean(edu.text)
        lines = textwrap.wrap(text, max(int(COLUMNS * LETTER * len(text) / _width(text)), 1))
        rows.append({"y": top + LINE // 2, "lines": lines, "relation": names.get(k, "")})
        top += LINE * max(len(lines), 1) + GAP

    step = min(STEP, WIDEST_TREE / max(distance[root], 1))
    tips = MARGIN + step * distance[root]
    numbers = tips + max(map(_width, names.values()), default=0) * 0.9 + 8
    words = numbers + LETTER * len(str(root.end)) + 8
    longest = max((_width(line) for row in rows for line in row["lines"]), default=0)
    width = round(max(words + longest, _width(caption)) + 2 * MARGIN)
    rtl = right_to_left(tree)

    def x(left: float) -> float:
        return round(width - left if rtl else left, 1)

    at = {node: (x(tips - step * distance[node]), rows[head[node]]["y"]) for node in head}
    return {
        "caption": _clean(caption),
        "width": width,
        "height": top + MARGIN,
        "rtl": rtl,
        "line": LINE,
        "x": {"relation": x(tips + 4), "number": x(words - 6), "words": x(words)},
        "rows": rows,
        "main": head[root] if tree.nuclearity else None,
        "joints": [at[node] for node in head if node.children],
        "branches": [(*at[node], *at[child], child.role == "S") for node, child in links],
    }


def _clean(text: str) -> str:
    """The text on one line, without the characters that XML forbids."""
    return " ".join(re.sub("[\ufffe\uffff]", "\ufffd", printable(text)).split())


def _width(text: str) -> float:
    """An estimate in pixels, since the reader's font is not known."""
    return max(LETTER * (cell_len(text) + 0.45 * sum(map(str.isupper, text))), 1)
