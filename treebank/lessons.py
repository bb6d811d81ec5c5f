"""How the stored trees are changed before the small models learn from them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rayem.core.batch import DOCUMENT, EDU
from rayem.core.forest import from_spans, preorder
from rayem.decode.heights import from_heights
from treebank.rows import LABELLER, Row, article, checksum

HEADLINE = "SN organization-heading"
Node = tuple[int, int, str]  # its first EDU, the one after its last, and its label


def lessons(rows: list[Row], news: list[Row]) -> Iterator[Row]:
    """A third lose their headline, as much news comes without one.

    Where `large` labelled a translation, the original's model-labelled tree is the better one.
    """
    originals = {article(row.source, row.id): row for row in news if row.source == "ntrex/en"}
    for row in rows:
        if row.model != LABELLER and (original := originals.get(article(row.source, row.id))):
            row = with_paragraphs_of(row, original)
        yield row if int(checksum(row.id), 16) % 3 else without_headline(row)


def without_headline(row: Row) -> Row:
    """The tree of the body alone, if the first paragraph heads all of it."""
    if len(row.paragraphs) < 3 or row.labels[0] != HEADLINE:
        return row
    first = row.paragraphs[1]
    if [first, len(row.edus)] not in row.spans:
        return row
    body = replace(
        row,
        edus=row.edus[first:],
        sentences=[k - first for k in row.sentences if k >= first],
        paragraphs=[k - first for k in row.paragraphs[1:]],
    )
    return _with(body, [(i - first, j - first, label) for i, j, label in _nodes(row) if i >= first])


def with_paragraphs_of(row: Row, original: Row) -> Row:
    """A translation's own trees inside its paragraphs, under the original's tree above them."""
    if len(row.paragraphs) != len(original.paragraphs):
        return row
    splits, theirs = _splits(row), _splits(original)
    for own, other in zip(row.paragraphs[1:], original.paragraphs[1:], strict=True):
        size, label = theirs[other]
        splits[own] = size + len(row.edus), label
    heights = np.array([0, *(splits[k][0] for k in range(1, len(row.edus)))], np.float32)
    forest = from_heights(heights, np.where(heights == 0, DOCUMENT, EDU))
    found = np.transpose(preorder(forest)).tolist()
    return _with(row, [(start, end, splits[split][1]) for start, split, end in found])


def _splits(row: Row) -> dict[int, tuple[int, str]]:
    """For each EDU but the first, the size and label of the node that splits before it."""
    nodes = _nodes(row)
    splits = preorder(from_spans([(i, j) for i, j, _ in nodes], len(row.edus)))[1].tolist()
    return {k: (j - i, label) for k, (i, j, label) in zip(splits, nodes, strict=True)}


def _nodes(row: Row) -> list[Node]:
    return [(i, j, label) for (i, j), label in zip(row.spans, row.labels, strict=True)]


def _with(row: Row, nodes: list[Node]) -> Row:
    return replace(row, spans=[[i, j] for i, j, _ in nodes], labels=[label for *_, label in nodes])
