"""The M-step's loss, and its gradient on one piece of a batch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Batch, Ints
from rayem.core.forest import Forest, holds
from rayem.models.paper.guided.guide import without_syntax
from rayem.models.paper.negatives import distinct_spans, random_trees
from rayem.models.paper.network import Model, Reading
from rayem.models.paper.recipe import Recipe


def negatives(
    model: Model, reading: Reading, positive: Forest, recipe: Recipe, rng: np.random.Generator
) -> Ints:
    """[negatives, EDUs, 2]: the decoder's best under the margin, then random trees."""
    batch, count = reading.batch, recipe.negatives - recipe.hard_negative
    trees = random_trees(batch.opens, batch.document_edus, count, recipe.unbounded_share, rng)
    if not recipe.hard_negative:
        return trees
    return np.concatenate([model.decode(reading, paragraphs=False, avoid=positive)[None], trees])


def margin_loss(model: Model, reading: Reading, positive: Forest, negatives: Ints) -> Tensor:
    """The sum over documents and negatives of max(0, score(negative) + Δ - score(positive)).

    Δ counts the negative's spans that the positive lacks, so it is added span by span. A span
    that many trees share is scored once.
    """
    edges, device = reading.batch.document_edus, reading.g.device
    document, i, j, index = distinct_spans(np.concatenate([positive[None], negatives]), edges)
    extra = (~holds(positive, i, j)).astype(np.float32)
    if reading.guide is not None:
        extra[holds(reading.guide, i, j)] += model.settings.guide_bonus
    spans = model.scorer(reading.g, i + document, j + document) + torch.as_tensor(extra).to(device)

    rows = spans.index_select(0, torch.as_tensor(index.ravel(), device=device)).view(index.shape)
    lead = (rows[1:] - rows[0]).cumsum(1, dtype=torch.float64)  # [negatives, EDUs]
    ends = lead[:, torch.as_tensor(edges[1:] - 1, device=device)]
    return ends.diff(prepend=torch.zeros_like(ends[:, :1])).relu().sum().float()


def gradient(
    model: Model, batch: Batch, positive: Forest, recipe: Recipe, key: Sequence[int]
) -> Tensor:
    """The gradient of the documents' summed loss as one vector, with that loss at its end.

    All randomness comes from `key`. A piece that a GPU has no room for is halved.
    """
    try:
        return _gradient(model, batch, positive, recipe, np.random.default_rng(key))
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise
    left, right = (
        gradient(model, batch.take(half), positive[batch.edus_of(half)], recipe, [*key, k + 1])
        for k, half in enumerate(np.array_split(np.arange(len(batch)), 2))
    )
    return left + right


def _gradient(
    model: Model, batch: Batch, positive: Forest, recipe: Recipe, rng: np.random.Generator
) -> Tensor:
    model.train()
    parameters = list(model.parameters())
    device = parameters[0].device
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        seed = int(rng.integers(2**62))
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.manual_seed(seed)
        seen = batch
        if recipe.hide_syntax:  # the guide then errs, which leaves the scorer a remainder to learn
            seen = without_syntax(batch, rng.random(len(batch)) < recipe.hide_syntax)
        reading = model.read(seen)
        rivals = negatives(model, reading, positive, recipe, rng)
        loss = margin_loss(model, reading, positive, rivals)
        loss = sum(model.side_losses(batch, positive), loss)
    parts = torch.autograd.grad(loss, parameters, materialize_grads=True)
    return torch.cat([*(part.flatten() for part in parts), loss.detach()[None]])
