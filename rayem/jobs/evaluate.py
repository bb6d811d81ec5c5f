"""Scoring finished trees against gold ones."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from rayem.core import metric
from rayem.core.batch import Floats
from rayem.core.errors import RayemError, UsageError
from rayem.core.metric import LEVELS, Counts
from rayem.core.statistics import f1, interval, paired_p
from rayem.core.text import name_some
from rayem.core.tree import Tree
from rayem.storage.trees import index_trees, load_trees

MEASURES = ("span", "rst_parseval", "nuclearity", "segmentation")

Scores = dict[str, Counts]  # of one document, by measure
Run = list[Scores]  # in the order of the gold trees


def evaluate(
    trees: Sequence[str],
    gold: str,
    *,
    against: Sequence[str] = (),
    binarize: bool = False,
    by_characters: bool = False,
) -> dict[str, Any]:
    """The scores of one or more runs, each of which must have exactly the gold documents.

    With several runs, counts are summed over them, and `runs` has each one's own.
    """
    trees, against = ([side] if isinstance(side, str) else list(side) for side in (trees, against))
    if not trees:
        raise UsageError("Name the trees to score, and then the gold trees.")
    notes: list[str] = []
    truth = _load(gold, notes)
    if binarize:
        truth = {id: metric.binarize(tree) for id, tree in truth.items()}
    runs, rivals = (
        [_score(where, truth, by_characters, notes) for where in side] for side in (trees, against)
    )

    result: dict[str, Any] = {"documents": len(truth)}
    result |= _summed([scores for run in runs for scores in run])
    result["span"]["interval"] = interval(_tally(runs))
    if len(runs) > 1:
        result["runs"] = [{"trees": str(w)} | _summed(r) for w, r in zip(trees, runs, strict=True)]
        for name in (name for name in MEASURES if name in result):
            values = [run[name]["f1"] for run in result["runs"]]
            result[name] |= {"mean": statistics.mean(values), "stdev": statistics.stdev(values)}
    if rivals:
        ours, theirs = _tally(runs), _tally(rivals)
        result["against"] = {
            "trees": list(map(str, against)),
            "f1": float(f1(theirs.sum(0))),
            "difference": float(f1(ours.sum(0)) - f1(theirs.sum(0))),
            "interval": interval(ours, theirs),
            "p": paired_p(ours, theirs),
        }
    result["per_document"] = [
        {"id": id, "edus": len(tree.edus)} | _fields(sum((r[k]["span"] for r in runs), Counts()))
        for k, (id, tree) in enumerate(truth.items())
    ]
    return result | {"binarized": binarize, "by_characters": by_characters, "notes": notes}


def _load(where: str, notes: list[str]) -> dict[str, Tree]:
    trees = index_trees(load_trees(where))
    if joined := [id for id, tree in trees.items() if tree.joined]:
        notes.append(f"{where}: several roots were joined under one node in {name_some(joined)}.")
    return trees


def _score(where: str, truth: dict[str, Tree], by_characters: bool, notes: list[str]) -> Run:
    trees = _load(where, notes)
    missing, extra = [id for id in truth if id not in trees], [i for i in trees if i not in truth]
    if missing:
        raise RayemError(
            f"{where} has no tree for {name_some(missing)}"
            + (f", but has {name_some(extra, 2)}, which the gold trees lack" if extra else "")
            + ". Each TREES argument must hold every gold document, under the same id."
        )
    if extra:
        raise RayemError(
            f"There is no gold tree for {name_some(extra)} of {where}. "
            "Add the gold trees, or parse only the documents that have one."
        )
    run = [metric.all_counts(trees[id], tree, by_characters) for id, tree in truth.items()]

    texts = ((id, metric.letters(trees[id]), metric.letters(tree)) for id, tree in truth.items())
    if other_text := [id for id, ours, theirs in texts if ours != theirs and ours and theirs]:
        notes.append(f"{where}: the text is not quite the gold text in {name_some(other_text)}.")
    cuts = zip(truth, (scores.get("segmentation", Counts()) for scores in run), strict=True)
    if not by_characters and (moved := [id for id, cut in cuts if cut.matched < cut.gold]):
        notes.append(
            f"{where}: as many EDUs as gold, but cut elsewhere, in {name_some(moved)}. "
            "They were matched by number; --by-characters matches them by their text."
        )
    return run


def _summed(documents: Sequence[Scores]) -> dict[str, Any]:
    """A measure is given only if every document allows it, so that none rests on a subset."""
    totals = {
        name: _fields(sum((scores[name] for scores in documents), Counts()))
        for name in (*MEASURES, *LEVELS)
        if all(name in scores for scores in documents)
    }
    levels = {level: totals.pop(level) for level in LEVELS if level in totals}
    return totals | ({"levels": levels} if levels else {})


def _fields(counts: Counts) -> dict[str, Any]:
    scores = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    return asdict(counts) | scores


def _tally(runs: Sequence[Run]) -> Floats:
    spans = [[scores["span"] for scores in run] for run in runs]
    return np.mean([[(c.matched, c.predicted + c.gold) for c in run] for run in spans], axis=0)
