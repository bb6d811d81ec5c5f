"""Scores parsers on the dev part of the model-labelled treebank, language by language.

usage: python -m benchmarks.news DATA MODEL [--plain] [LANGUAGE...]

DATA holds text/. Encyclopedias are left out. The EDUs are given, unless --plain has the model find
them. A causal relation counts as found if the other tree has one that splits at the same place.
"""

import logging
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import rayem
from rayem.core.metric import Counts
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


def nodes(tree: Tree) -> Iterator[tuple[int | None, Node]]:
    """Each inner node, with the place where it splits."""
    for k, (start, end) in enumerate(tree.spans):
        following = tree.spans[k + 1] if k + 1 < len(tree.spans) else None
        split = following[1] if following and following[0] == start else start + 1
        relation = node_class(tree.relations[k]) if tree.relations else ""
        roles = tree.nuclearity[k] if tree.nuclearity else ""
        node = Node(tree.edus[start].start, tree.edus[end - 1].end, roles, relation)
        yield tree.edus[split].start, node


@dataclass
class Scores:
    counts: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    confidence: float = 0  # summed over the model's nodes

    def add(self, found: Tree, gold: Tree) -> None:
        sentences = {gold.edus[k].start for k in gold.sentences}
        ours, theirs = measured(found, sentences), measured(gold, sentences)
        for name in ours:
            self.counts[name] += Counts.of(ours[name], theirs[name])
        self.confidence += sum(found.confidence or ())

    def line(self, name: str) -> str:
        full, causal = self.counts["full"], self.counts["causal"]
        scores = [f"{self.counts[each].f1:.1f}" for each in ("span", "nuclearity", "full", "above")]
        cells = [name, f"{full.gold:,}", *scores, f"{causal.precision:.0f} / {causal.recall:.0f}"]
        return f"| {' | '.join(cells)} | {100 * self.confidence / full.predicted:.0f} |"


def measured(tree: Tree, sentences: set[int | None]) -> dict[str, set[object]]:
    """What must agree, by each measure."""
    every = list(nodes(tree))
    return {
        "span": {node[:2] for _, node in every},
        "nuclearity": {node[:3] for _, node in every},
        "full": {node for _, node in every},
        "above": {node for split, node in every if split in sentences},
        "causal": {split for split, node in every if node.relation == "causal"},
    }


def main(data: str, model: str, *more: str) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    languages = {*more} - {"--plain"}
    chosen = [
        row
        for row in rows.read(rows.NEWS)
        if row.part == "dev" and not row.source.endswith(ENCYCLOPEDIAS)
        if row.language in languages or not languages
    ]
    totals: dict[str, Scores] = defaultdict(Scores)
    with tempfile.TemporaryDirectory() as folder:
        texts, gold, out = (Path(folder, name) for name in ("texts.jsonl", "gold.jsonl", "out"))
        save(joined(Path(data), chosen), texts, gold)
        rayem.parse(texts, out, model=model, edus=None if "--plain" in more else gold, workers=0)
        found = {tree.id: tree for tree in load_trees(str(out))}
        for tree in load_trees(str(gold)):
            group = "The five" if tree.language in FIVE else "The others"
            for name in [str(tree.language), *[group] * (tree.language != "en")]:
                totals[name].add(found[tree.id], tree)
    print("| | Nodes | Span | Nuclearity | Full | Above the sentence | Causal | Confidence |")
    print("|---" * 8 + "|")
    print("\n".join(total.line(name) for name, total in sorted(totals.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
