"""The M-step's loss: a softmax with a margin over each target node's splits, and cross-entropies
for its label and for the words that open EDUs."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rayem.core.batch import EDU, SENTENCE, Batch, Floats, Ints, offsets, ranges
from rayem.core.forest import Forest, nodes
from rayem.decode.gpu import to_device
from rayem.decode.heights import from_heights
from rayem.models.neural.head import Boundaries, Head

EDU_WEIGHT = 0.7  # of a word's cross-entropy, beside those of a node


def split_loss(
    head: Head, at: Boundaries, batch: Batch, target: Forest, margin: float, root_weight: float
) -> Tensor:
    """The sum over nodes of log Σ_k exp(score(k) + margin · [k is wrong]) - score(right split).

    As in decoding, a node above the sentences can be split only between two of them.
    """
    xp = head.arrays
    target = _sentences_whole(target, batch.opens)
    start, split, end = nodes(target)
    document = np.searchsorted(batch.document_edus, split, "right") - 1
    # Units are counted in one list of cuts: first every gap, then those that open a sentence.
    every = np.arange(len(batch.opens) + 1)
    sentences = np.append(np.flatnonzero(batch.opens >= SENTENCE), every[-1])
    cuts, inside = np.concatenate([every, sentences]), batch.opens[split] == EDU
    i, k, j = (
        np.where(inside, place, len(every) + np.searchsorted(sentences, place))
        for place in (start, split, end)
    )
    node, rival = np.repeat(np.arange(len(k)), j - i - 1), ranges(i + 1, j - i - 1)
    first, middle, last = (cuts[place] + document[node] for place in (i[node], rival, j[node]))
    scores = head.left(at, first, middle, rival - i[node])
    scores = scores + head.right(at, middle, last, j[node] - rival)
    right = xp.rows(scores, np.flatnonzero(rival == k[node]))
    lead = scores - xp.rows(right, node) + margin * xp.of(rival != k[node])
    edges = xp.of(offsets(j - i - 1))
    losses = torch.segment_reduce(lead.double().exp(), "sum", offsets=edges).log().float()
    return losses @ xp.of(node_weights(batch, target, root_weight))


def node_weights(batch: Batch, forest: Forest, root_weight: float) -> Floats:
    """The few nodes near the root decide a document's main statement, so they may count more."""
    start, split, end = nodes(forest)
    edus = np.diff(batch.document_edus)
    return (1 + root_weight * (end - start) / np.repeat(edus, edus)[split]).astype(np.float32)


def label_loss(logits: Tensor, allowed: Tensor, handicap: Tensor, weights: Tensor) -> Tensor:
    """`allowed` marks the labels that agree with each target, which may give only nuclearity.

    The `handicap` of a wrong label is taken off its logit, so that it is pushed down less.
    """
    allowed = allowed | ~allowed.any(1, keepdim=True)
    right, every = logits.masked_fill(~allowed, -torch.inf), logits - handicap * ~allowed
    return (every.logsumexp(1) - right.logsumexp(1)) @ weights


def edu_loss(logits: Tensor, batch: Batch) -> Tensor:
    opens, counts = np.zeros(len(logits), np.float32), np.full(len(logits), EDU_WEIGHT, np.float32)
    opens[batch.edu_tokens[:-1]] = 1
    counts[batch.sentence_tokens[:-1]] = 0
    wanted, weight = (to_device(array, logits.device) for array in (opens, counts))
    return functional.binary_cross_entropy_with_logits(logits, wanted, weight, reduction="sum")


def _sentences_whole(forest: Forest, opens: Ints) -> Forest:
    """The nearest trees in which each sentence is a subtree. A few gold trees are not such."""
    return from_heights(forest.sum(1) + (opens >= SENTENCE) * float(len(opens)), opens)
