"""Several parsers as one: their probabilities are added, and CKY takes the best tree."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from rayem.core.batch import Batch, Strings
from rayem.core.halving import in_halves
from rayem.core.labelled import LabelledTrees, Parsed, class_of, nearest, without_fine
from rayem.decode.charts import cells, charts, of_nodes
from rayem.decode.cky import best_trees
from rayem.models import calibration
from rayem.models.parser import Parser, best_labels


def finest(labels: Iterable[str]) -> list[str]:
    """The labels, less those that say only a part of what another one says."""
    known = sorted(set(labels))
    named = [label for label in known if len(label) > 2] or known
    refined = {without_fine(label) for label in named if label != without_fine(label)}
    return [label for label in named if label not in refined]


def committee_parse(members: Sequence[Parser], batch: Batch) -> Parsed:
    if len(members) == 1:
        return members[0].teach(batch)
    return Parsed.join(in_halves(partial(_vote, members), batch))


def _vote(members: Sequence[Parser], batch: Batch) -> Parsed:
    analyses = [member.analyse(batch) for member in members]
    if batch.cuts is not None:
        batch = batch.cut(np.mean([each.edu_probabilities() for each in analyses], 0) > 0.5)
    allowed = charts(batch.opens, paragraphs=False)
    spans = np.sum([each.span_probabilities(batch, allowed) for each in analyses], 0)
    forest = best_trees(spans, allowed, batch.opens)
    labels = finest(label for member in members for label in member.labels)
    votes = np.zeros((len(forest), len(labels)), np.float32)
    for member, analysis in zip(members, analyses, strict=True):
        shares = nearest(member.labels, labels).astype(np.float32)
        shares /= shares.sum(1, keepdims=True).clip(1)
        votes += analysis.label_probabilities(batch, forest) @ shares
    # A member that knows only nuclearity spreads its vote over all classes, which is no doubt.
    voters = sum(any(map(class_of, member.labels)) for member in members) or len(members)
    best, of_class = best_labels(votes / voters, labels)
    of_span = of_nodes(spans / len(members), allowed, cells(allowed), forest, batch.opens)
    signs = calibration.evidence(batch, forest, of_span, of_class)
    confidence = calibration.confidence(forest, signs, calibration.TYPICAL)
    return Parsed(batch, LabelledTrees(forest, Strings(best, labels), confidence))
