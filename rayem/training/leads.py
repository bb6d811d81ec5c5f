"""Hard news and press releases open with their main statement, which a teacher may not see."""

from dataclasses import replace

import numpy as np

from rayem.core.batch import PARAGRAPH, Batch, Flags, Ints, Strings
from rayem.core.forest import nodes
from rayem.core.labelled import Parsed, nuclearity_of

LEAST_TOKENS = 12  # A shorter paragraph is taken for a date, a byline or a caption.


def with_lead_as_nucleus(parsed: Parsed, wanted: Flags) -> Parsed:
    """In the wanted documents, each node above the lead paragraph gets it as its nucleus.

    A node that had other roles loses its relation too, and so teaches only the roles.
    """
    batch, trees = parsed
    start, split, end = nodes(trees.forest)
    document = np.searchsorted(batch.document_edus, split, "right") - 1
    first, after = _leads(batch)[:, document]
    above = wanted[document] & (start <= first) & (first < end)
    names = [*trees.labels.values, "SN", "NS"]
    codes, roles = trees.labels.codes.copy(), np.array(list(map(nuclearity_of, names)))
    for name, side in (("SN", split <= first), ("NS", split >= after)):
        codes[split[above & side & (roles[codes[split]] != name)]] = names.index(name)
    return Parsed(batch, replace(trees, labels=Strings.of(names[code] for code in codes)))


def _leads(batch: Batch) -> Ints:
    """[2, documents] the EDUs at which the first paragraph of prose starts and ends, or else -1."""
    edges = np.append(np.flatnonzero(batch.opens >= PARAGRAPH), len(batch.opens))
    long = np.diff(batch.edu_tokens[edges]) >= LEAST_TOKENS
    prose = np.flatnonzero(long & (batch.headings[edges[:-1]] == 0))
    owners = np.searchsorted(batch.document_edus, edges[prose], "right") - 1
    documents, firsts = np.unique(owners, return_index=True)
    leads = np.full((2, len(batch)), -1)
    leads[:, documents] = edges[prose[firsts]], edges[prose[firsts] + 1]
    return leads
