"""How the stored trees are changed before the small models learn from them."""

from dataclasses import replace

from treebank.rows import Row, checksum

HEADLINE = "SN organization-heading"


def lesson(row: Row) -> Row:
    """A third lose their headline, as much news comes without one."""
    return row if int(checksum(row.id), 16) % 3 else without_headline(row)


def without_headline(row: Row) -> Row:
    """The tree of the body alone, if the first paragraph heads all of it."""
    if len(row.paragraphs) < 3 or row.labels[0] != HEADLINE:
        return row
    first = row.paragraphs[1]
    if [first, len(row.edus)] not in row.spans:
        return row
    body = row.spans.index([first, len(row.edus)])  # In pre-order, the rest are its nodes.
    return replace(
        row,
        edus=row.edus[first:],
        sentences=[k - first for k in row.sentences if k >= first],
        paragraphs=[k - first for k in row.paragraphs[1:]],
        spans=[[i - first, j - first] for i, j in row.spans[body:]],
        labels=row.labels[body:],
    )
