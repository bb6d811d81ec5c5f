"""Targets from teachers: a document's gold tree if it has one, else a committee's best tree."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rayem.core.batch import Batch, Floats, Ints
from rayem.core.forest import Forest, unsplit
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.models import registry
from rayem.models.committee import committee_parse
from rayem.models.parser import CONFIDENCE, Analysis, Parser
from rayem.models.registry import Model
from rayem.storage.arrays import DamagedError, load_arrays, save_arrays
from rayem.storage.location import Location
from rayem.training.corpus import TrainingShard, parse_arrays, stored_parse
from rayem.training.given_trees import GivenTrees
from rayem.training.leads import with_lead_as_nucleus
from rayem.training.targets import Targets

GROUP_WORDS = {"cpu": 16_000, "cuda": 200_000}  # A committee holds the vectors of so many words.


@dataclass
class Teachers(Targets):
    fixed: Sequence[Model]  # They parse each document once, and `folder` keeps their trees.
    folder: Location
    lead: bool = False  # The fixed teachers' trees get the lead paragraph as their nucleus.
    gold: GivenTrees | None = None
    uses_model: bool = False  # The model in training is in the committee too.

    def __call__(self, shard: TrainingShard, rows: Ints, model: Parser, device: str) -> Parsed:
        if self.gold:
            examples, has_gold = self.gold(shard)
        else:
            examples, has_gold = _undecided(shard.batch()), np.zeros(shard.documents, bool)
        if self.fixed and not has_gold.all():
            examples = self._fixed_trees(shard, examples, np.flatnonzero(~has_gold), device)
        examples, wanted = examples.take(rows), np.flatnonzero(~has_gold[rows])
        if not self.uses_model or not len(wanted):
            return examples
        others = examples.take(wanted)
        if self.fixed:
            found = _parse([model], others.batch, device, others.trees)
        else:
            found = _parse([model], shard.batch(uncut=True).take(rows[wanted]), device)
        return _replaced(examples, wanted, found)

    def _fixed_trees(
        self, shard: TrainingShard, examples: Parsed, wanted: Ints, device: str
    ) -> Parsed:
        file = self.folder / f"{shard.number:06}.safetensors"
        with suppress(FileNotFoundError, DamagedError):
            arrays, excluded = load_arrays(file)
            if tuple(excluded) == shard.excluded:
                return stored_parse(examples.batch, arrays)
        table = shard.table()
        origins = shard.origins(table)
        languages = table["language"].take(origins[wanted]).to_pylist()
        found = teach(self.fixed, shard.batch(uncut=True).take(wanted), languages, device)
        if self.lead:  # Of a long document that was cut, only the first part has the lead.
            found = with_lead_as_nucleus(found, np.diff(origins, prepend=-1)[wanted] > 0)
        examples = _replaced(examples, wanted, found)
        if not shard.trial:
            save_arrays(file, parse_arrays(examples), shard.excluded)
        return examples


def committee_for(teachers: Sequence[Model], language: str | None) -> tuple[Model, ...]:
    """The teachers that know the language. If none does, the model that it gets by default."""
    return tuple(each for each in teachers if each.knows(language)) or (
        registry.for_language(language),
    )


def teach(
    teachers: Sequence[Model], batch: Batch, languages: Sequence[str | None], device: str
) -> Parsed:
    """Every tree has a confidence, or a student would be calibrated on it as if it were gold."""
    groups: dict[str | None, list[int]] = {}
    for document, language in enumerate(languages):
        groups.setdefault(language, []).append(document)
    parts = []
    for language, documents in groups.items():
        members = [each.parser(device) for each in committee_for(teachers, language)]
        found = _parse(members, batch.take(np.array(documents)), device)
        parts.append(members[0].with_confidence(found, language))
    return Parsed.join(parts).take(np.argsort(np.concatenate(list(groups.values()))))


def _undecided(batch: Batch) -> Parsed:
    return Parsed(batch, LabelledTrees.unlabelled(unsplit(batch.opens)))


def _parse(
    members: Sequence[Parser], batch: Batch, device: str, others: LabelledTrees | None = None
) -> Parsed:
    """`others` vote in the committee as one more member."""
    parts, first = [], 0
    for group in batch.groups(GROUP_WORDS[device]):
        edus = np.arange(first, first := first + len(group.opens))
        voters = [] if others is None else [_Recorded(others.take(edus))]
        parts.append(committee_parse([*members, *voters], group))
    return Parsed.join(parts)


def _replaced(examples: Parsed, documents: Ints, new: Parsed) -> Parsed:
    order = np.arange(len(examples.batch))
    order[documents] = len(order) + np.arange(len(documents))
    return Parsed.join([examples, new]).take(order)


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

    def label_probabilities(self, batch: Batch, forest: Forest) -> Floats:
        """A node gets the vote of the stored node that splits at the same gap."""
        labels = self.parser.trees.labels
        return np.eye(len(labels.values), dtype=np.float32)[labels.codes] * CONFIDENCE
