"""Trees beside their text, as one HTML page that needs no network."""

import html
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from rayem.core.errors import RayemError
from rayem.core.metric import Counts, all_counts, edges
from rayem.core.tree import Tree

if TYPE_CHECKING:
    from jinja2 import Environment


def page(
    trees: Iterable[Tree], gold: Mapping[str, Tree] | Iterable[Tree] | None = None, note: str = ""
) -> str:
    """The viewer. A tree is shown beside the gold tree that has its id, if there is one."""
    truth = gold if isinstance(gold, Mapping) else {tree.id: tree for tree in gold or ()}
    documents = [describe(tree, truth.get(tree.id)) for tree in trees]
    return templates().get_template("viewer.html").render(documents=documents, note=note)


def is_page(opening: bytes) -> bool:
    """Whether a file that starts with these bytes is a page that `page` wrote."""
    title = "<title>Discourse trees · rayem</title>".encode()
    return opening.startswith(b"<!doctype html>") and title in opening


def fragment(tree: Tree) -> str:
    """One tree for a notebook, in a frame that keeps its styles and keys to itself."""
    inner = templates().get_template("fragment.html").render(documents=[describe(tree)])
    height = min(90 + sum(10 + 22 * (1 + len(edu.text) // 80) for edu in tree.edus), 640)
    return (
        f'<iframe sandbox="allow-scripts" title="Discourse tree" srcdoc="{html.escape(inner)}" '
        f'style="width:100%;height:{height}px;border:0"></iframe>'
    )


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("rayem.report", "pages")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def describe(tree: Tree, gold: Tree | None = None) -> dict[str, Any]:
    """What the page's script draws."""
    document = _side(tree)
    if gold is None:
        return document
    same_edus = len(tree.edus) == len(gold.edus)
    if same_edus and (cuts := all_counts(tree, gold).get("segmentation")):
        same_edus = cuts.matched == cuts.gold
    document["gold"] = _side(gold) | {"sameEdus": same_edus}
    try:
        ours, theirs = edges(tree, gold, by_characters=not same_edus)
    except RayemError as error:
        return document | {"problem": str(error)}
    spans = [(ours[start], ours[end]) for start, end in tree.spans]
    truth = [(theirs[start], theirs[end]) for start, end in gold.spans]
    for side, own, other in ((document, spans, set(truth)), (document["gold"], truth, set(spans))):
        side["differs"] = [int(span not in other) for span in own]
    return document | {"f1": Counts.of(spans, truth).f1 if truth else None}


def _side(tree: Tree) -> dict[str, Any]:
    sample = "".join(edu.text[:40] for edu in tree.edus[:50])
    directions = Counter(map(unicodedata.bidirectional, sample))
    return {
        "id": tree.id,
        "rtl": directions["R"] + directions["AL"] > directions["L"],
        "edus": [edu.text for edu in tree.edus],
        "sentences": tree.sentences,
        "paragraphs": tree.paragraphs,
        "nodes": [[n.start, n.end, n.depth, n.role or "", n.relation or ""] for n in tree.walk()],
    }
