"""Trees for tests: written out, random, or very deep."""

import io
from pathlib import Path

from hypothesis import strategies as st

import rayem
from rayem.core.document import Edu
from rayem.core.tree import Tree
from rayem.formats.trees import read_trees

SAMPLE = Path(rayem.__file__).parent / "sample"

TRAPS = ["(", ")", "&", "<", "_!", "_!)", "_", "!", "\t", "\n", "\r", " ", "\\", '"', "<P>", "-LRB"]
TRAPS += [
    "-RRB-",
    "&#10;",
    "&amp;",
    "#",
    "]]>",
    "\x00",
    "\x1b",
    "\x85",
    "\u2028",
    "\xa0",
    "é",
    "語",
]
texts = st.lists(st.sampled_from(TRAPS) | st.text(max_size=3), max_size=6).map("".join)


def read(data, name):
    data = data.encode() if isinstance(data, str) else data
    return list(read_trees(io.BytesIO(data), name, name))


def tree(shape, id="a", **fields):
    """From brackets in which a bare word is an EDU, and _ a space: `(NS a (NN b c_d))`."""
    words = shape.replace(")", " )").split()
    (made,) = read(" ".join(w if w[0] in "()" else f"(EDU {w})" for w in words), "a.brackets")
    edus = [Edu(edu.text.replace("_", " ")) for edu in made.edus]
    return Tree(id, f"{id}.txt", edus, made.spans, nuclearity=made.nuclearity, **fields)


def chain(edus, side="right"):
    spans = [(k, edus) if side == "right" else (0, edus - k) for k in range(edus - 1)]
    units = [Edu(f"unit {k}") for k in range(edus)]
    return Tree("chain", "chain.txt", units, spans, nuclearity=["NS"] * (edus - 1))


@st.composite
def trees(draw, text=texts, widest=4, satellites=1):
    """Nodes are multinuclear, or have one nucleus and up to so many satellites."""
    edus = [Edu(words) for words in draw(st.lists(text, min_size=1, max_size=9))]
    names = st.sampled_from(["list", "cause", "a (b), c", "x_m"])
    spans, nuclearity, relations = [], [], []
    pending = [(0, len(edus))]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            cuts = draw(st.sets(st.integers(start + 1, end - 1), min_size=1, max_size=widest - 1))
            edges = [start, *sorted(cuts), end]
            pending += reversed([(edges[k], edges[k + 1]) for k in range(len(cuts) + 1)])
            roles, name = "N" * (len(cuts) + 1), draw(names)
            if len(cuts) <= satellites and draw(st.booleans()):
                roles = "".join(draw(st.permutations("N" + "S" * len(cuts))))
            spans.append((start, end))
            nuclearity.append(roles)
            relations.append(["span" if "S" in roles and role == "N" else name for role in roles])
    labelled = relations if spans and draw(st.booleans()) else None
    return Tree(draw(texts), "", edus, spans, nuclearity=nuclearity or None, relations=labelled)
