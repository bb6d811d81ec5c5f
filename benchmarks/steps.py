"""The pieces of training that several benchmarks time."""

from collections.abc import Callable, Sequence

import numpy as np

from rayem.core.balance import deal
from rayem.core.batch import Batch
from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import Parsed
from rayem.core.settings import part_of
from rayem.models.files import family
from rayem.models.parser import Parser
from rayem.models.trainable import Trainable, TrainingFacts, seeded
from rayem.training.m_step import gradient
from rayem.training.optimiser import Optimiser
from rayem.training.recipes import Recipe, resolve
from rayem.training.schedule import batch_and_piece_size


def untrained(
    name: str, batch: Batch, labels: Sequence[str] = NUCLEARITY, **settings: object
) -> tuple[Trainable, Recipe]:
    recipe = resolve(name, settings)
    facts = TrainingFacts(batch.tags.values, batch.dependencies.values, labels=labels)
    kind = family(recipe.family)
    with seeded(recipe.loop.seed):
        return kind.create(part_of(kind.Settings, recipe.values), facts), recipe


def m_steps(
    model: Trainable, recipe: Recipe, batch: Batch, teacher: Parser | None = None
) -> Callable[[], None]:
    """A shuffled pass of updates, as the trainer makes them. By default it teaches itself."""
    examples = Parsed(batch, (teacher or model).parse(batch))
    lengths = np.diff(batch.document_edus)
    optimiser = Optimiser(model, recipe.optimiser)
    size, piece_size = batch_and_piece_size(len(batch), recipe.loop)
    piece_size = size if model.device.type == "cuda" else piece_size
    order = np.random.default_rng(0).permutation(len(batch))

    def run() -> None:
        for k in range(0, len(order), size):
            members = order[k : k + size]
            dealt, _ = deal(lengths[members], -(-len(members) // piece_size))
            pieces = (members[dealt == number] for number in np.unique(dealt))
            first, *others = (gradient(model, examples.take(piece), [k]) for piece in pieces)
            optimiser.step(sum(others, first), len(members), 0)
            model.set_weights(optimiser.weights)

    return run
