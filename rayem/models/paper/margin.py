"""The margin loss of the paper's M-step."""

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Ints
from rayem.core.forest import Forest, holds
from rayem.models.paper.negatives import distinct_spans
from rayem.models.paper.scorer import SpanScorer


def margin_loss(
    scorer: SpanScorer, g: Tensor, edges: Ints, positive: Forest, negatives: Ints
) -> Tensor:
    """The sum over documents and negatives of max(0, score(negative) + Δ - score(positive)).

    Δ counts the negative's spans that the positive lacks, so it is added span by span. A span
    that many trees share is scored once. `edges` holds each document's first EDU.
    """
    device = g.device
    document, i, j, index = distinct_spans(np.concatenate([positive[None], negatives]), edges)
    extra = (~holds(positive, i, j)).astype(np.float32)
    spans = scorer(g, i + document, j + document) + torch.as_tensor(extra).to(device)

    rows = spans.index_select(0, torch.as_tensor(index.ravel(), device=device)).view(index.shape)
    lead = (rows[1:] - rows[0]).cumsum(1, dtype=torch.float64)  # [negatives, EDUs]
    ends = lead[:, torch.as_tensor(edges[1:] - 1, device=device)]
    return ends.diff(prepend=torch.zeros_like(ends[:, :1])).relu().sum().float()
