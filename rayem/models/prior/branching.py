"""The paper's rules for initial trees. Each gives every gap a height; the highest splits first."""

import numpy as np

from rayem.core.batch import SENTENCE, Batch, Floats, Ints
from rayem.models.prior.heads import edu_heads


def right_branching(batch: Batch, seeds: Ints) -> Floats:
    return np.zeros(len(batch.opens))  # of equal gaps, the leftmost is split first


def left_branching(batch: Batch, seeds: Ints) -> Floats:
    return _positions(batch) / 2.0**32


def random_branching(batch: Batch, seeds: Ints) -> Floats:
    """Both `TD` and `BU`: to split at random gaps, or close them, is to put them in random order.

    A height is a hash of the document's seed and the gap's place, so batching cannot change it.
    """
    keys = np.repeat(_mix(np.asarray(seeds).astype(np.uint64)), np.diff(batch.document_edus))
    return (_mix(keys + _positions(batch).astype(np.uint64)) >> np.uint64(24)) / 2.0**40


def root_first(batch: Batch, seeds: Ints) -> Floats:
    """`RB2`: the highest gap is the one before the EDU that holds the sentence's root."""
    rooted = np.flatnonzero(batch.heads[edu_heads(batch)] < 0)
    sentence = np.cumsum(batch.opens >= SENTENCE)[rooted]
    heights = np.zeros(len(batch.opens))
    heights[rooted[np.diff(sentence, prepend=0) > 0]] = 0.5  # merged sentences have several roots
    return heights


def _positions(batch: Batch) -> Ints:
    edges = batch.document_edus
    return np.arange(edges[-1]) - np.repeat(edges[:-1], np.diff(edges))


def _mix(keys: np.ndarray) -> np.ndarray:
    """One step of the SplitMix64 generator."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
