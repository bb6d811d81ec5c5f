"""Scoring finished trees against gold ones.

One pair of trees is in memory at a time. Only a document's id and span counts are kept.
"""

import json
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from rayem.core import metric
from rayem.core.batch import Floats
from rayem.core.errors import RayemError, UsageError
from rayem.core.metric import ABOVE_SENTENCES, LEVELS, Counts
from rayem.core.settings import validate
from rayem.core.statistics import f1, interval, paired_p
from rayem.core.text import name_some
from rayem.core.tree import Tree
from rayem.formats import tree_json
from rayem.options import EvaluateOptions
from rayem.storage.index import Index
from rayem.storage.trees import load_trees, repeated_id

MEASURES = ("span", "rst_parseval", "nuclearity", "relation", "full", "fine", "segmentation")
TABLES = {"relation": "classes", "fine": "fine_relations"}  # Each divides a measure by relation.


class Run:
    """The counts of one set of predicted trees."""

    def __init__(self, by_characters: bool, min_confidence: float) -> None:
        self.by_characters, self.min_confidence = by_characters, min_confidence
        self.spans: dict[str, Counts] = {}  # by document
        self.totals: defaultdict[str, Counts] = defaultdict(Counts)  # by measure
        self.documents: Counter[str] = Counter()  # how many allowed each measure
        self.tables = {measure: defaultdict[str, Counts](Counts) for measure in TABLES}
        self.fine_predicted = self.fine_gold = False  # whether any name is finer than a class

    def add(self, predicted: Tree, gold: Tree) -> dict[str, Counts]:
        if self.min_confidence and predicted.spans and predicted.confidence is None:
            raise UsageError(
                f"--min-confidence needs trees with confidence, and {predicted.id!r} has none "
                f"({predicted.source}). Only a neural model gives it, in JSONL and Parquet."
            )
        counts = metric.all_counts(predicted, gold, self.by_characters)
        self.spans[gold.id] = counts["span"]
        self.documents.update(counts.keys())
        self.fine_predicted = self.fine_predicted or metric.names_fine_relations(predicted)
        self.fine_gold = self.fine_gold or metric.names_fine_relations(gold)
        for name, found in counts.items():
            self.totals[name] += found
        options = self.by_characters, self.min_confidence
        for measure in TABLES.keys() & counts.keys():
            for name, found in metric.relation_counts(predicted, gold, measure, *options).items():
                self.tables[measure][name] += found
        return counts


def evaluate(
    trees: Sequence[str], gold: str, *, against: Sequence[str] = (), **options: Any
) -> dict[str, Any]:
    """The scores of one or more runs, each of which must have exactly the gold documents.

    With several runs, counts are summed over them, and `runs` has each one's own. Only the
    tables by relation leave out the nodes under `min_confidence`.
    """
    trees, against = ([side] if isinstance(side, str) else list(side) for side in (trees, against))
    if not trees:
        raise UsageError("Name the trees to score, and then the gold trees.")
    how = validate(EvaluateOptions, options)
    binarize, by_characters, min_confidence = how.binarize, how.by_characters, how.min_confidence
    notes: list[str] = []
    edus: dict[str, int] = {}
    truth = Index()  # each gold tree as JSON, by its id
    for tree in _load(gold, notes):
        if not truth.add(tree.id, tree_json.write(metric.binarize(tree) if binarize else tree)):
            raise repeated_id(tree, json.loads(truth[tree.id])["source"])
        edus[tree.id] = len(tree.edus)
    runs = [_score(where, truth, Run(by_characters, min_confidence), notes) for where in trees]
    rivals = [_score(where, truth, Run(by_characters, 0), notes) for where in against]

    result: dict[str, Any] = {"documents": len(edus)} | _summed(runs)
    ours = _tally(runs, edus)
    result["span"]["interval"] = interval(ours)
    if len(runs) > 1:
        each = zip(trees, runs, strict=True)
        result["runs"] = [{"trees": str(where)} | _summed([run]) for where, run in each]
        for name in (name for name in MEASURES if name in result):
            values = [run[name]["f1"] for run in result["runs"]]
            result[name] |= {"mean": statistics.mean(values), "stdev": statistics.stdev(values)}
    if rivals:
        theirs = _tally(rivals, edus)
        result["against"] = {
            "trees": list(map(str, against)),
            "f1": float(f1(theirs.sum(0))),
            "difference": float(f1(ours.sum(0)) - f1(theirs.sum(0))),
            "interval": interval(ours, theirs),
            "p": paired_p(ours, theirs),
        }
    result["per_document"] = [
        {"id": id, "edus": count} | _fields(run.spans[id] for run in runs)
        for id, count in edus.items()
    ]
    options = {"binarized": binarize, "by_characters": by_characters}
    return result | options | {"min_confidence": min_confidence, "notes": notes}


def _load(where: str, notes: list[str]) -> Iterator[Tree]:
    joined = []
    for tree in load_trees(where):
        joined += [tree.id] * tree.joined
        yield tree
    if joined:
        notes.append(f"{where}: several roots were joined under one node in {name_some(joined)}.")


def _score(where: str, truth: Index, run: Run, notes: list[str]) -> Run:
    extra, other_text, moved = [], [], []
    for tree in _load(where, notes):
        if tree.id in run.spans:
            raise repeated_id(tree, next(t.source for t in load_trees(where) if t.id == tree.id))
        if (line := truth.get(tree.id)) is None:
            extra.append(tree.id)
            continue
        gold = tree_json.from_row(json.loads(line))
        cuts = run.add(tree, gold).get("segmentation", Counts())
        ours, theirs = metric.letters(tree), metric.letters(gold)
        if ours and theirs and ours != theirs:
            other_text.append(tree.id)
        if cuts.matched < cuts.gold and not run.by_characters:
            moved.append(tree.id)

    if missing := [id for id in truth if id not in run.spans]:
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
    if other_text:
        notes.append(f"{where}: the text is not quite the gold text in {name_some(other_text)}.")
    if moved:
        notes.append(
            f"{where}: as many EDUs as gold, but cut elsewhere, in {name_some(moved)}. "
            "They were matched by number; --by-characters matches them by their text."
        )
    return run


def _summed(runs: Sequence[Run]) -> dict[str, Any]:
    """A measure is given only if every document allows it, so that none rests on a subset."""
    totals: dict[str, Any] = {
        name: _fields(run.totals[name] for run in runs)
        for name in (*MEASURES, ABOVE_SENTENCES, *LEVELS)
        if all(run.documents[name] == len(run.spans) for run in runs)
    }
    if any(run.fine_gold and not run.fine_predicted for run in runs):
        totals.pop("fine", None)
    if levels := {level: totals.pop(level) for level in LEVELS if level in totals}:
        totals["levels"] = levels
    for measure, table in TABLES.items():
        if measure in totals:
            names = sorted({name for run in runs for name in run.tables[measure]})
            rows = [(name, _fields(run.tables[measure][name] for run in runs)) for name in names]
            totals[table] = dict(sorted(rows, key=lambda row: -row[1]["gold"]))
    return totals


def _fields(parts: Iterable[Counts]) -> dict[str, Any]:
    counts = sum(parts, Counts())
    scores = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    return asdict(counts) | scores


def _tally(runs: Sequence[Run], ids: Iterable[str]) -> Floats:
    spans = [[run.spans[id] for id in ids] for run in runs]
    return np.mean([[(c.matched, c.predicted + c.gold) for c in run] for run in spans], axis=0)
