"""Targets from teachers: a document's gold tree if it has one, else a committee's best tree."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rayem.core.batch import Batch, Flags, Floats, Ints
from rayem.core.forest import Forest
from rayem.core.labelled import LabelledTrees
from rayem.jobs.parser import TableParser
from rayem.models.committee import committee_trees
from rayem.models.parser import CONFIDENCE, Analysis, Parser
from rayem.storage.arrays import DamagedError, load_arrays, save_arrays
from rayem.storage.location import Location
from rayem.training.corpus import Examples, TrainingShard
from rayem.training.given_trees import GivenTrees
from rayem.training.targets import Targets

GROUP_WORDS = {"cpu": 16_000, "cuda": 200_000}  # A committee holds the vectors of so many words.


@dataclass
class Teachers(Targets):
    fixed: Sequence[TableParser]  # They parse each document once, and `folder` keeps their trees.
    gold: GivenTrees | None
    folder: Location
    uses_model: bool = False  # The model in training is in the committee too.

    def __call__(self, shard: TrainingShard, rows: Ints, model: Parser, device: str) -> Examples:
        if self.gold:
            examples, has_gold = self.gold(shard)
        else:
            examples, has_gold = _undecided(shard.batch()), np.zeros(shard.documents, bool)
        table = shard.table()
        recut = ~table["given_edus"].to_numpy()[shard.origins(table)]
        if self.fixed and not has_gold.all():
            examples = self._fixed_trees(shard, examples, ~has_gold, recut, device)
            recut[:] = False
        examples = examples.take(rows)
        if self.uses_model:
            others = examples.trees if self.fixed else None
            return _taught([model], examples, ~has_gold[rows], recut[rows], device, others)
        return examples

    def _fixed_trees(
        self, shard: TrainingShard, examples: Examples, wanted: Flags, recut: Flags, device: str
    ) -> Examples:
        file = self.folder / f"{shard.number:06}.safetensors"
        with suppress(FileNotFoundError, DamagedError):
            arrays, excluded = load_arrays(file)
            if tuple(excluded) == shard.excluded:
                return Examples.of(examples.batch, arrays)
        for teacher in self.fixed:
            teacher.device = device
        examples = _taught([each.parser for each in self.fixed], examples, wanted, recut, device)
        if not shard.trial:
            save_arrays(file, examples.arrays(), shard.excluded)
        return examples


def _undecided(batch: Batch) -> Examples:
    return Examples(batch, LabelledTrees.unlabelled(np.zeros((len(batch.opens), 2), np.int32)))


def _taught(
    members: Sequence[Parser],
    examples: Examples,
    wanted: Flags,
    recut: Flags,
    device: str,
    others: LabelledTrees | None = None,
) -> Examples:
    """The wanted documents get the committee's trees. `others` vote in it as one more member."""
    documents, parts, done = np.flatnonzero(wanted), [examples], 0
    for batch in examples.batch.take(documents).groups(GROUP_WORDS[device]) if wanted.any() else ():
        group = documents[done : done + len(batch)]
        done += len(batch)
        voters = [] if others is None else [_Recorded(others.take(examples.batch.edus_of(group)))]
        parts.append(Examples(*committee_trees([*members, *voters], batch, recut[group])))
    order = np.arange(len(wanted))
    order[documents] = len(wanted) + np.arange(len(documents))
    return Examples.join(parts).take(order)


class _Recorded(Parser):
    """The fixed teachers' stored trees for one batch, as a member of a committee."""

    def __init__(self, trees: LabelledTrees) -> None:
        self.trees, self.labels = trees, trees.labels.values

    def spans(self, batch: Batch) -> Forest:
        return self.trees.forest

    def analyse(self, batch: Batch) -> Analysis:
        return _RecordedAnalysis(self, batch)


class _RecordedAnalysis(Analysis):
    parser: _Recorded

    def label_chances(self, batch: Batch, forest: Forest) -> Floats:
        """A node gets the vote of the stored node that splits at the same gap."""
        labels = self.parser.trees.labels
        return np.eye(len(labels.values), dtype=np.float32)[labels.codes] * CONFIDENCE
