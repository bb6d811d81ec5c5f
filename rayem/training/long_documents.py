"""Long documents are cut into parts for training, since a chart's cost is cubic."""

from dataclasses import replace

import numpy as np

from rayem.core.batch import DOCUMENT, Batch, Ints
from rayem.core.forest import Forest
from rayem.decode.heights import from_heights


def cut_long(batch: Batch, most: int) -> Batch:
    """The batch with documents of over `most` EDUs cut at paragraphs, or failing that sentences."""
    edges = batch.document_edus
    opens = batch.opens.copy()
    for d in np.flatnonzero(np.diff(edges) > most):
        start = edges[d]
        while edges[d + 1] - start > most:
            backwards = opens[start + most : start : -1]
            start += most - backwards.argmax()  # the last of the strongest boundaries in reach
            opens[start] = DOCUMENT
    return replace(batch, opens=opens, ids=())


def restrict(forest: Forest, opens: Ints) -> Forest:
    """The forest's trees over documents that were cut."""
    return from_heights(forest.sum(1).astype(np.float64), opens)
