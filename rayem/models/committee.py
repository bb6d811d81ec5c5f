"""Several parsers as one: their probabilities are added, and CKY takes the best tree."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rayem.core.batch import Batch, Floats, Strings
from rayem.core.labelled import LabelledTrees, relation_of
from rayem.decode.charts import charts
from rayem.decode.cky import best_trees
from rayem.models.parser import Parser


def committee_labels(members: Sequence[Parser]) -> list[str]:
    """Those with relations, if any member names relations."""
    labels = sorted({label for member in members for label in member.labels})
    return [label for label in labels if relation_of(label)] or labels


def committee_trees(
    members: Sequence[Parser], batch: Batch, recut: NDArray[np.bool_]
) -> tuple[Batch, LabelledTrees]:
    """The trees, and the batch with the committee's own EDUs in the documents marked `recut`."""
    analyses = [member.analyse(batch) for member in members]
    if recut.any():
        opens_edu = np.mean([analysis.edu_chances() for analysis in analyses], 0) > 0.5
        opens_edu &= np.repeat(recut, np.diff(batch.edu_tokens[batch.document_edus]))
        opens_edu[batch.edu_tokens[batch.edus_of(np.flatnonzero(~recut))]] = True
        batch = batch.with_edus(np.flatnonzero(opens_edu))
    allowed = charts(batch.opens, paragraphs=False)
    chances = np.sum([analysis.span_chances(batch, allowed) for analysis in analyses], 0)
    forest = best_trees(chances, allowed, batch.opens)
    labels = committee_labels(members)
    votes = sum(
        analysis.label_chances(batch, forest) @ compatible(member.labels, labels)
        for member, analysis in zip(members, analyses, strict=True)
    )
    return batch, LabelledTrees(forest, Strings(np.argmax(votes, 1), labels))


def compatible(given: Sequence[str], known: Sequence[str]) -> Floats:
    """[given, known] 1 where the labels agree. An unknown one agrees by its nuclearity alone."""
    rows = [
        [label == other if label in known else other.startswith(label[:2]) for other in known]
        for label in given
    ]
    return np.array(rows, np.float32)
