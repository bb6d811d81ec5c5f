"""The best training-free parser."""

import numpy as np

from rayem.core.batch import EDU, Batch
from rayem.core.forest import Forest
from rayem.decode.heights import from_heights
from rayem.priors.heads import edu_heads


def prior_trees(batch: Batch) -> Forest:
    """Splits a sentence where the fewest arcs cross, and branches to the right above it."""
    edus = len(batch.opens)
    parents = batch.heads[edu_heads(batch)]
    child = np.flatnonzero(parents >= 0)
    parent = np.searchsorted(batch.edu_tokens, parents[child], side="right") - 1
    begun = np.bincount(np.minimum(child, parent) + 1, minlength=edus + 1)
    ended = np.bincount(np.maximum(child, parent) + 1, minlength=edus + 1)
    crossing = np.cumsum(begun - ended)[:-1]
    return from_heights(np.where(batch.opens == EDU, -crossing, batch.opens), batch.opens)
