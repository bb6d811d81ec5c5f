"""How far a model's confidence and relations can be trusted.

usage: python -m benchmarks.answers DATA MODEL

DATA holds gum/.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import rayem
from rayem.core.metric import Counts, node_labels, relation_counts

LEVELS = (0, 0.5, 0.8)


def parsed(model, dev):
    """Pairs of a tree over the gold EDUs, from no syntax, and the gold tree."""
    gold = {tree.id: tree for tree in rayem.read_trees(dev / "dis-binary")}
    with tempfile.TemporaryDirectory() as out:
        rayem.parse(dev / "conllu", out, model=model, annotator="rules", workers=0)
        return [(tree, gold[tree.id]) for tree in rayem.read_trees(out)]


def calibration(pairs):
    sure, right = [], []
    for tree, gold in pairs:
        truth = set(zip(gold.spans, node_labels(gold)["full"], strict=True))
        right += [node in truth for node in zip(tree.spans, node_labels(tree)["full"], strict=True)]
        sure += tree.confidence
    sure, right = np.array(sure), np.array(right)
    error = np.abs(np.bincount((10 * sure).clip(0, 9).astype(int), sure - right)).sum() / len(sure)
    high = sure >= 0.8
    print(f"Calibration error {error:.3f}")
    print(f"From 0.8: {high.mean():.1%} of nodes, {right[high].mean():.1%} right")


def by_relation(pairs):
    tables = [
        [relation_counts(*pair, "relation", False, level) for pair in pairs] for level in LEVELS
    ]
    for name in sorted({name for counts in tables[0] for name in counts}):
        totals = (sum((each[name] for each in table if name in each), Counts()) for table in tables)
        cells = (f"{c.precision:.0f} / {c.recall:.0f}" if c.predicted else "–" for c in totals)
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    data, model = Path(sys.argv[1]), sys.argv[2]
    calibration(pairs := parsed(model, data / "gum/dev"))
    by_relation(pairs)
