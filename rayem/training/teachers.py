"""Teachers: the models whose trees a student learns. Several of them vote as a committee."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch, Floats
from rayem.core.errors import RayemError
from rayem.core.forest import Forest
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.core.text import counted, name_some
from rayem.models import registry
from rayem.models.committee import committee_parse
from rayem.models.parser import CONFIDENCE, MAX_UNITS, Analysis, Parser
from rayem.models.registry import Model
from rayem.pipeline.edus import batch_for
from rayem.pipeline.parsing import cut_and_parse
from rayem.training.shards import cut_at, origins, part_starts, trees_cut_at

GROUP_WORDS = {"cpu": 16_000, "cuda": 200_000}  # A committee holds the vectors of so many words.
STRAYS = 0.01  # Up to this share of the documents may be in languages that no teacher knows.


def foreign_languages(documents: Counter[str | None], teachers: Sequence[Model]) -> set[str | None]:
    """Those that no teacher knows. Teachers that do not fit the corpus are refused."""
    foreign = {code for code in documents if not any(each.knows(code) for each in teachers)}
    unfit = [each for each in teachers if not any(map(each.knows, documents))]
    if not unfit and sum(documents[code] for code in foreign) <= STRAYS * documents.total():
        return foreign
    unknown = {str(code): n for code, n in documents.most_common() if unfit or code in foreign}
    packaged = map(registry.packaged, registry.PACKAGED)
    able = [each.name for each in packaged if all(map(each.knows, documents))]
    raise RayemError(
        f"--teacher {' and '.join(each.name for each in unfit or teachers)} has seen no text in "
        f"{name_some(list(unknown))}, in which this run has "
        f"{counted(sum(unknown.values()), 'document')}. Use --teacher {' or '.join(able)}, or "
        "choose other documents with --where language=CODE."
    )


def committee_for(teachers: Sequence[Model], language: str | None) -> list[Model]:
    """A teacher that does not know a language leaves it to those that do."""
    return [each for each in teachers if each.knows(language)] or list(teachers)


def teach(teachers: Sequence[Model], documents: pa.Table, max_edus: int, device: str) -> Parsed:
    """The documents in parts of at most `max_edus`, with the teachers' EDUs and trees."""
    groups: dict[str | None, list[int]] = {}
    for row, language in enumerate(documents["language"].to_pylist()):
        groups.setdefault(language, []).append(row)
    found, rows_of_parts = [], []
    for language, rows in groups.items():
        members = [each.parser(device) for each in committee_for(teachers, language)]
        table = documents.take(rows)
        members.sort(key=lambda member: not member.reads_text)
        batch, starts = batch_for(members, table), part_starts(table, max_edus)
        if members[0].reads_text:  # It has no probabilities, so others vote on its own EDUs.
            parts = trees_cut_at(members[0].teach(batch), starts)
            parts = vote(members[1:], parts.batch, device, parts.trees) if members[1:] else parts
        elif len(members) == 1 and not len(members[0].too_wide(batch, MAX_UNITS)):
            parts = trees_cut_at(cut_and_parse(members[0], table, teaching=True), starts)
        else:  # Their chart would be too large for a whole long document.
            parts = vote(members, cut_at(batch, starts), device)
        found.append(members[0].with_confidence(parts, language))
        rows_of_parts.append(np.array(rows)[origins(batch, starts)])
    return Parsed.join(found).take(np.argsort(np.concatenate(rows_of_parts), kind="stable"))


def vote(
    members: Sequence[Parser], batch: Batch, device: str, others: LabelledTrees | None = None
) -> Parsed:
    """The committee's best trees. `others` vote in it as one more member."""
    parts, first = [], 0
    for group in batch.groups(GROUP_WORDS[device]):
        edus = np.arange(first, first := first + len(group.opens))
        voters = [] if others is None else [_Recorded(others.take(edus))]
        parts.append(committee_parse([*members, *voters], group))
    return Parsed.join(parts)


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
