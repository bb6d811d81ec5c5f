"""A tree as the values that a page's script draws, compares and saves."""

from dataclasses import replace
from typing import Any

from rayem.core.errors import RayemError
from rayem.core.metric import all_counts, edges, node_labels
from rayem.core.relations import look_up
from rayem.core.tree import Tree
from rayem.extract.main_statement import main_sentence, statements
from rayem.extract.outline import Outline
from rayem.formats import tree_json
from rayem.report.geometry import relation_shown, right_to_left

SCORES = ("span", "nuclearity", "relation", "full")
CORRECTED = "+corrected"  # ends the `model` of a tree that was saved from the editor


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
    document |= _differences(tree, ours, gold, theirs)
    document["gold"] |= _differences(gold, theirs, tree, ours)
    counts = all_counts(tree, gold, by_characters=not same_edus) if gold.spans else {}
    return document | {"f1": {name: counts[name].f1 for name in SCORES if name in counts}}


def stored(tree: Tree) -> dict[str, Any]:
    """What the editor needs, beside the drawn values, to write the tree's whole line of JSONL.

    Each field is given as JSON text, since JavaScript would round a kept column's large integer.
    """
    model = tree.model or ""
    bare = replace(tree, model=model.removesuffix(CORRECTED) + CORRECTED, edus=[], spans=[])
    bare = replace(bare, nuclearity=None, relations=None, fine_relations=None, confidence=None)
    row = tree_json.to_row(replace(bare, sentences=[], paragraphs=[], gaps=None))
    fine = {node.fine_relation: node.relation for node in tree.walk() if node.fine_relation}
    return {
        "row": [(name, tree_json.dumps(value)) for name, value in row.items()],
        "classes": list(fine.items()) if tree.fine_relations else None,
        "hasGaps": tree.gaps is not None,
        "correctedBefore": model.endswith(CORRECTED),
    }


def _differences(tree: Tree, at: list[int], other: Tree, other_at: list[int]) -> dict[str, Any]:
    """For each inner node, in what the other tree differs, and which of its nodes to name.

    That is the node with the same span, or else the one that divides the text at the same place.
    """
    ours, theirs = node_labels(tree), node_labels(other)
    shared = [name for name in ("nuclearity", "relation") if name in ours and name in theirs]
    inner = [node for node in other.walk() if node.children]
    by_span = {(other_at[node.start], other_at[node.end]): k for k, node in enumerate(inner)}
    by_cut = {other_at[c.start]: k for k, node in enumerate(inner) for c in node.children[1:]}
    differs, rivals = [], []
    for k, node in enumerate(node for node in tree.walk() if node.children):
        if (same := by_span.get((at[node.start], at[node.end]))) is None:
            differs.append(["span"])
            rivals.append(by_cut.get(at[node.children[1].start]))
        else:
            differs.append([name for name in shared if ours[name][k] != theirs[name][same]])
            rivals.append(same)
    return {"differs": differs, "rivals": rivals}


def _side(tree: Tree) -> dict[str, Any]:
    nodes, outline = list(tree.walk()), Outline(tree)
    return {
        "id": tree.id,
        "rtl": right_to_left(tree),
        "edus": _edus(tree, outline),
        "main": main_sentence(tree, outline),
        "nodes": [
            [n.start, n.end, n.depth, n.role or "", relation_shown(n), n.confidence] for n in nodes
        ],
        "meanings": [
            (name, look_up(name).meaning) for name in sorted(set(map(relation_shown, nodes)) - {""})
        ],
    }


def _edus(tree: Tree, outline: Outline) -> list[dict[str, Any]]:
    """Each EDU, with the white space before it and with those flags that are true of it."""
    flags = {
        "sentence": {start for start, _ in outline.sentences},
        "markedSentence": set(tree.sentences),  # A treebank's file marks none.
        "paragraph": set(tree.paragraphs),
        "title": {k for k, edu in enumerate(tree.edus) if edu.title},
        "statement": {k for span in statements(outline) for k in range(*span)},
    }
    gaps = ["", *(tree.gaps or map(outline.prose.before, range(1, len(tree.edus))))]
    return [
        {"text": edu.text, "gap": gaps[k]}
        | {name: at for name in ("start", "end") if (at := getattr(edu, name)) is not None}
        | {name: 1 for name, edus in flags.items() if k in edus}
        for k, edu in enumerate(tree.edus)
    ]
