"""Trees beside their text, as one HTML page that needs no network."""

import html
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from rayem.core.errors import RayemError
from rayem.core.metric import all_counts, edges, node_labels
from rayem.core.nodes import Span, heads, walk
from rayem.core.relations import GUM, look_up, relation_set
from rayem.core.tree import Tree
from rayem.extract.main_statement import main_sentence
from rayem.extract.outline import Outline
from rayem.report.geometry import distances, relation_shown, right_to_left

if TYPE_CHECKING:
    from jinja2 import Environment

SCORES = ("span", "nuclearity", "relation", "full")


def page(
    trees: Iterable[Tree], gold: Mapping[str, Tree] | Iterable[Tree] | None = None, note: str = ""
) -> str:
    """The viewer. A tree is shown beside the gold tree that has its id, if there is one."""
    truth = gold if isinstance(gold, Mapping) else {tree.id: tree for tree in gold or ()}
    documents = [describe(tree, truth.get(tree.id)) for tree in trees]
    return (
        templates()
        .get_template("viewer.html")
        .render(documents=documents, note=note, relations=relation_set(GUM).relations)
    )


def is_page(opening: bytes) -> bool:
    """Whether a file that starts with these bytes is a page that `page` wrote."""
    title = "<title>Discourse trees · rayem</title>".encode()
    return opening.startswith(b"<!doctype html>") and title in opening


def fragment(tree: Tree) -> str:
    """One tree for a notebook, in a frame that keeps its styles and keys to itself."""
    inner = templates().get_template("fragment.html").render(documents=[describe(tree)])
    rows = sum(10 + 24 * (1 + len(edu.text) // 60) for edu in tree.edus)
    height = min(110 + rows + 16 * len(tree.paragraphs), 640)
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
    nodes, truth = _labels_by_span(tree, ours), _labels_by_span(gold, theirs)
    document["differs"] = _differences(nodes, truth)
    document["gold"]["differs"] = _differences(truth, nodes)
    counts = all_counts(tree, gold, by_characters=not same_edus) if truth else {}
    return document | {"f1": {name: counts[name].f1 for name in SCORES if name in counts}}


def _labels_by_span(tree: Tree, at: list[int]) -> list[tuple[Span, dict[str, Any]]]:
    labels = node_labels(tree)
    return [
        ((at[start], at[end]), {name: labels[name][k] for name in labels if name in SCORES[1:3]})
        for k, (start, end) in enumerate(tree.spans)
    ]


def _differences(
    nodes: list[tuple[Span, dict[str, Any]]], others: list[tuple[Span, dict[str, Any]]]
) -> list[list[str]]:
    """For each node, in what the other tree differs: its span, or its nuclearity and relation."""
    other = dict(others)
    return [
        [name for name, label in labels.items() if other[span].get(name, label) != label]
        if span in other
        else ["span"]
        for span, labels in nodes
    ]


def _side(tree: Tree) -> dict[str, Any]:
    root = tree.root
    distance = distances(heads(root))
    prose = tree.prose
    return {
        "id": tree.id,
        "rtl": right_to_left(tree),
        "edus": [edu.text for edu in tree.edus],
        "unspaced": [k for k in range(1, root.end) if prose.gap(k) == 0],
        "main": main_sentence(tree, Outline(tree)),
        "sentences": tree.sentences,
        "paragraphs": tree.paragraphs,
        "nodes": [
            [n.start, n.end, n.depth, n.role or "", relation_shown(n), distance[n], n.confidence]
            for n in walk(root)
        ],
        "meanings": [
            (name, look_up(name).meaning)
            for name in sorted(set(map(relation_shown, distance)) - {""})
        ],
    }
