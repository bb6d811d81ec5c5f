"""The M-step: one update of the weights, from the margin loss of a batch against its targets.

A batch is cut into pieces. Each piece's gradient can be computed anywhere, the gradients are added
in a fixed order, and the trainer gives their sum to the optimiser. The losses themselves belong to
the families: `models/paper/margin.py` and `models/neural/loss.py`.

Workers wait for each update, because gradients from weights that are one update old make the small
network learn far more slowly. On one machine, the trainer computes some pieces itself, which spares
their transfer. A process that dies over such a piece is then the trainer, and the run goes back to
its last checkpoint; `--gradients workers` avoids that.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add
from typing import TypeVar

import numpy as np
import torch

from rayem.core.batch import Ints
from rayem.core.halving import in_halves
from rayem.core.labelled import Parsed
from rayem.jobs.executor import Lazy
from rayem.models.trainable import Trainable, seeded
from rayem.training import shared_weights
from rayem.training.job import TrainingJob
from rayem.training.optimiser import Gradient
from rayem.training.schedule import GRADIENT, Piece

FAN_IN = 8  # No process receives more gradients than this for one update.
Part = TypeVar("Part")


def gradient(model: Trainable, examples: Parsed, key: Sequence[int]) -> Gradient:
    """The gradient of the documents' summed loss. All randomness comes from `key`."""
    rng, learned = np.random.default_rng(key), model.train().learned()

    def of(documents: Ints) -> Gradient:
        part = examples if len(documents) == len(examples.batch) else examples.take(documents)
        with seeded(int(rng.integers(2**62)), model.device):
            loss = model.loss(*part, rng)
        parts = torch.autograd.grad(loss, [each.tensor for each in learned], materialize_grads=True)
        return Gradient.of(loss, parts)

    return reduce(add, in_halves(of, np.arange(len(examples.batch))))


def piece_gradient(
    job: TrainingJob, epoch: int, step: int, number: int, piece: Piece, weights: Lazy | None = None
) -> Gradient:
    """The documents are gathered first, since the trainer may still be computing `weights`."""
    examples = job.examples(epoch, piece)
    if weights:
        job.model.set_weights(shared_weights.read(job.model, *weights()))
    return gradient(job.model, examples, [job.plan.recipe.loop.seed, GRADIENT, epoch, step, number])


def rows_read(job: TrainingJob, epoch: int, piece: Piece) -> list[Ints]:
    return job.model.rows_read(job.examples(epoch, piece).batch)


def worker_gradient(
    job: TrainingJob, epoch: int, step: int, number: int, piece: Piece, weights: Lazy
) -> Gradient:
    return piece_gradient(job, epoch, step, number, piece, weights).to_numpy()


def worker_sum(job: TrainingJob, *gradients: Gradient) -> Gradient:
    return reduce(add, gradients)


def fold(parts: Sequence[Part], add: Callable[[Sequence[Part]], Part]) -> Sequence[Part]:
    """Add neighbours until at most FAN_IN sums are left.

    The order of additions depends on the number of parts alone, and never on who computed them.
    """
    while len(parts) > FAN_IN:
        parts = [add(parts[k : k + FAN_IN]) for k in range(0, len(parts), FAN_IN)]
    return parts
