"""Each place at which a tree's nodes could have been split, and the scores of those splits."""

from functools import cached_property

import numpy as np

from rayem.core.batch import EDU, SENTENCE, Batch, Floats, Ints, offsets, ranges
from rayem.core.forest import Forest, nodes
from rayem.core.labelled import SoftSplits
from rayem.models.neural.arrays import Array
from rayem.models.neural.head import Boundaries, Head

TEMPERATURE = 1.5  # A network is too sure of its splits, so a student gets them flatter.


class Rivals:
    """They are listed node by node, each node's own split among them.

    As in decoding, a node above the sentences can be split only between two of them.
    """

    def __init__(self, batch: Batch, forest: Forest) -> None:
        self._batch, self._forest = batch, forest
        start, self._split, end = nodes(forest)
        # Units are counted in one list of cuts: first every gap, then those that open a sentence.
        every = np.arange(len(batch.opens) + 1)
        sentences = np.append(np.flatnonzero(batch.opens >= SENTENCE), every[-1])
        self._cuts, inside = np.concatenate([every, sentences]), batch.opens[self._split] == EDU
        i, j = (
            np.where(inside, place, len(every) + np.searchsorted(sentences, place))
            for place in (start, end)
        )
        self.edges = offsets(j - i - 1)
        self.node = np.repeat(np.arange(len(i)), j - i - 1)
        self._units = i[self.node], ranges(i + 1, j - i - 1), j[self.node]

    @cached_property
    def distance(self) -> Ints:
        """In EDUs, from the node's own split."""
        return self._cuts[self._units[1]] - self._split[self.node]

    def scores(self, head: Head, at: Boundaries) -> Array:
        i, k, j = self._units
        document = np.searchsorted(self._batch.document_edus, self._split, "right") - 1
        first, middle, last = (self._cuts[place] + document[self.node] for place in (i, k, j))
        return head.left(at, first, middle, k - i) + head.right(at, middle, last, j - k)

    def likeliest(self, scores: Floats) -> SoftSplits:
        soft = SoftSplits.certain(len(self._forest))
        order = np.lexsort((-scores, self.node))
        first = self.edges[self.node]
        rank, odds = np.arange(len(order)) - first, scores[order] - scores[order[first]]
        kept = rank < SoftSplits.KEPT
        places = self._split[self.node[kept]], rank[kept]
        soft.distances[places] = self.distance[order[kept]]
        soft.shares[places] = np.exp(odds[kept] / TEMPERATURE)
        return SoftSplits(soft.distances, soft.shares / soft.shares.sum(1, keepdims=True))

    def shares(self, soft: SoftSplits | None) -> Floats:
        """Each rival's share of its node's target."""
        if soft is None:
            return (self.distance == 0).astype(np.float32)
        rows = self._split[self.node]
        return (soft.shares[rows] * (soft.distances[rows] == self.distance[:, None])).sum(1)
