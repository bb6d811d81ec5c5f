"""Scores parsers on the dev part of the model-labelled treebank, language by language.

usage: python -m benchmarks.news DATA MODEL [--plain] [LANGUAGE...]

DATA holds text/. Encyclopedias are left out. The EDUs are given, unless --plain has the model find
them. A causal relation counts as found if the other tree has one that splits at the same place.
"""

import logging
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import rayem
from rayem.core.relations import node_class
from rayem.core.tree import Tree
from rayem.storage.trees import load_trees
from treebank import rows
from treebank.join import joined, save

ENCYCLOPEDIAS = ("wikipedia", "klexikon", "drcd")
FIVE = ("de", "es", "fr", "ru", "zh")


class Node(NamedTuple):
    """Its places are in characters, so that trees over other EDUs can be compared."""

    start: int | None
    end: int | None
    roles: str
    relation: str


def nodes(tree: Tree) -> Iterator[tuple[int | None, Node, float]]:
    """Each inner node, with the place where it splits and its confidence."""
    for k, (start, end) in enumerate(tree.spans):
        following = tree.spans[k + 1] if k + 1 < len(tree.spans) else None
        split = following[1] if following and following[0] == start else start + 1
        relation = node_class(tree.relations[k]) if tree.relations else ""
        roles = tree.nuclearity[k] if tree.nuclearity else ""
        node = Node(tree.edus[start].start, tree.edus[end - 1].end, roles, relation)
        yield tree.edus[split].start, node, tree.confidence[k] if tree.confidence else 0


def counts(found: Tree, gold: Tree) -> Counter[str]:
    """For each measure, how many nodes the model has, the treebank has, and both have."""
    sentences = {gold.edus[k].start for k in gold.sentences}

    def measured(tree: Tree) -> dict[str, set[object]]:
        every = [(split, node) for split, node, _ in nodes(tree)]
        return {
            "span": {node[:2] for _, node in every},
            "nuclearity": {node[:3] for _, node in every},
            "full": {node for _, node in every},
            "above": {node for split, node in every if split in sentences},
            "causal": {split for split, node in every if node.relation == "causal"},
        }

    ours, theirs = measured(found), measured(gold)
    total = Counter({"confidence": sum(confidence for *_, confidence in nodes(found))})
    for name in ours:
        total[f"{name} found"], total[f"{name} gold"] = len(ours[name]), len(theirs[name])
        total[name] = len(ours[name] & theirs[name])
    return total


def line(name: str, total: Counter[str]) -> str:
    def share(part: float, whole: float) -> float:
        return 100 * part / max(whole, 1)

    scores = [
        f"{share(2 * total[each], total[f'{each} found'] + total[f'{each} gold']):.1f}"
        for each in ("span", "nuclearity", "full", "above")
    ]
    causal = (
        f"{share(total['causal'], total[f'causal {side}']):.0f}" for side in ("found", "gold")
    )
    confidence = share(total["confidence"], total["full found"])
    cells = [name, f"{total['full gold']:,}", *scores, " / ".join(causal), f"{confidence:.0f}"]
    return f"| {' | '.join(cells)} |"


def main(data: str, model: str, *more: str) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    languages = {*more} - {"--plain"}
    chosen = [
        row
        for row in rows.read(rows.NEWS)
        if row.part == "dev" and not row.source.endswith(ENCYCLOPEDIAS)
        if row.language in languages or not languages
    ]
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        texts, gold, out = (Path(folder, name) for name in ("texts.jsonl", "gold.jsonl", "out"))
        save(joined(Path(data), chosen), texts, gold)
        rayem.parse(texts, out, model=model, edus=None if "--plain" in more else gold, workers=0)
        found = {tree.id: tree for tree in load_trees(str(out))}
        for tree in load_trees(str(gold)):
            group = "The five" if tree.language in FIVE else "The others"
            for name in [str(tree.language), *[group] * (tree.language != "en")]:
                totals[name].update(counts(found[tree.id], tree))
    print("| | Nodes | Span | Nuclearity | Full | Above the sentence | Causal | Confidence |")
    print("|---" * 8 + "|")
    print("\n".join(line(name, total) for name, total in sorted(totals.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
