"""The pieces of training and decoding that the CPU and GPU benchmarks both time."""

from collections.abc import Callable

import numpy as np
import torch

from rayem.core.balance import deal
from rayem.core.batch import Batch
from rayem.models.paper.features import Labels
from rayem.models.paper.margin import gradient
from rayem.models.paper.network import Model
from rayem.models.paper.recipe import Recipe, resolve
from rayem.models.paper.vectors import hashed
from rayem.train.optimiser import Optimiser
from rayem.train.start import new_model


def untrained(name: str, batch: Batch, **settings: object) -> tuple[Model, Recipe]:
    recipe = resolve(name, settings)
    labels = Labels(batch.tags.values, batch.relations.values)
    return new_model(recipe, labels, hashed(recipe.hashed_width)), recipe


def m_steps(model: Model, recipe: Recipe, batch: Batch) -> Callable[[], None]:
    """A shuffled pass of updates, as the trainer makes them."""
    positive, lengths = model.parse(batch), np.diff(batch.document_edus)
    device = model.scorer.bias.device
    optimiser = Optimiser(torch.tensor(model.weights(), device=device), recipe)
    order = np.random.default_rng(0).permutation(len(batch))

    def run() -> None:
        for k in range(0, len(order), recipe.batch_size):
            members = order[k : k + recipe.batch_size]
            dealt, _ = deal(lengths[members], -(-len(members) // recipe.piece_size))
            first, *others = (
                gradient(model, batch.take(piece), positive[batch.edus_of(piece)], recipe, [k])
                for piece in (members[dealt == number] for number in np.unique(dealt))
            )
            optimiser.step(sum(others, first), len(members))
            model.set_weights(optimiser.weights)

    return run


def torch_struct(scores: torch.Tensor) -> torch.Tensor:
    """[documents, start, last] marks the best trees, where [i, j) scores `scores[:, i, j]`."""
    from torch_struct import CKY_CRF, MaxSemiring

    return CKY_CRF(MaxSemiring).marginals(scores[:, :-1, 1:, None].clone().requires_grad_())[..., 0]


def as_marks(forests: np.ndarray) -> np.ndarray:
    """Our trees in that form."""
    count, n, _ = forests.shape
    marks = np.tile(np.eye(n), (count, 1, 1))
    k = np.arange(n)
    marks[np.arange(count)[:, None], k - forests[..., 0], k + forests[..., 1] - 1] = 1
    return marks
