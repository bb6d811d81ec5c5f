"""The M-step's loss: a softmax with a margin over each target node's splits, and cross-entropies
for its label and for the words that open EDUs."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rayem.core.batch import SENTENCE, Batch, Floats, Ints
from rayem.core.forest import Forest, nodes
from rayem.core.labelled import LabelledTrees
from rayem.decode.gpu import to_device
from rayem.decode.heights import from_heights
from rayem.models.neural.head import Boundaries, Head
from rayem.models.neural.rivals import Rivals

EDU_WEIGHT = 0.7  # of a word's cross-entropy, beside those of a node


def split_loss(
    head: Head,
    at: Boundaries,
    batch: Batch,
    targets: LabelledTrees,
    margin: float,
    root_weight: float,
) -> Tensor:
    """The sum over nodes of log Σ_k exp(score(k) + margin · [k is wrong]) - score(right split).

    Where a teacher was in doubt, several splits are right, and their mean score is taken off.
    """
    xp, forest = head.arrays, _sentences_whole(targets.forest, batch.opens)
    rivals = Rivals(batch, forest)
    scores, shares = rivals.scores(head, at), rivals.shares(targets.soft)
    edges = xp.of(rivals.edges)
    right = torch.segment_reduce(scores * xp.of(shares), "sum", offsets=edges)
    lead = scores - xp.rows(right, rivals.node) + margin * xp.of(shares == 0)
    losses = torch.segment_reduce(lead.double().exp(), "sum", offsets=edges).log().float()
    return losses @ xp.of(node_weights(batch, forest, root_weight))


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
