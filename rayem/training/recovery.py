"""Going on after a process is lost, and leaving out a document that kills one every time."""

import logging
from dataclasses import replace

import numpy as np

from rayem.core.batch import Floats
from rayem.core.errors import RayemError, Rejection
from rayem.jobs.executor import KILLER, LostError, killers
from rayem.storage.arrays import DamagedError
from rayem.training.checkpoints import State
from rayem.training.e_step import targets
from rayem.training.job import TrainingJob
from rayem.training.loop import Loop
from rayem.training.m_step import gradient
from rayem.training.shards import TrainingShard
from rayem.training.trainer import Trainer

SUSPICIOUS_FAILURES, MOST_FAILURES = 3, 10  # in a row, with no progress between them

log = logging.getLogger(__name__)


def run_to_the_end(loop: Loop) -> State:
    furthest, failures = (0, 0, 0), 0
    while True:
        try:
            return loop.run()
        except (LostError, DamagedError) as error:
            failures = 1 if loop.reached > furthest else failures + 1
            furthest = max(furthest, loop.reached)
            if failures == MOST_FAILURES:
                raise RayemError(
                    f"Training fails at the same point every time ({error}). If memory runs "
                    "out, lower piece_size or max_training_edus."
                ) from None
            log.warning("Recovering: %s", error)
        if failures % SUSPICIOUS_FAILURES == 0 and (found := _killers(loop)):
            trainer = replace(loop.trainer, job=_without(found, loop.job))
            loop, failures = replace(loop, trainer=trainer), 0


def _killers(loop: Loop) -> list[tuple[int, int]]:
    log.warning("Training fails at one point again and again. Looking for a document to blame.")
    suspects = [
        [(part.shard, row) for row in loop.job.rows(part)[rows].tolist()]
        for batch in loop.under_way
        for piece in batch
        for part, rows in piece
    ]
    try:
        loop.ask(Trainer.position)
        epoch, weights = loop.reached[0], loop.epoch_weights()
        return killers(loop.executor, loop.workers, try_documents, suspects, epoch, weights)
    except LostError:
        return []


def _without(parts: list[tuple[int, int]], job: TrainingJob) -> TrainingJob:
    """The run's stored plan leaves them out too, so it need not find them again."""
    rejections = [_rejection(job.plan.shards[number], row) for number, row in parts]
    job.run.reject(rejections)
    (plan := job.plan.without(parts)).write(job.run)
    for each in rejections:
        log.warning("Training leaves out %s: %s", each.source, KILLER)
    return replace(job, plan=plan)


def try_documents(
    job: TrainingJob, documents: list[tuple[int, int]], epoch: int, weights: Floats | None
) -> None:
    """Both steps for these rows of one shard, each given with its number. Nothing is stored."""
    shard, rows = job.plan.shards[documents[0][0]], [row for _, row in documents]
    others = {*range(shard.documents)} - {*rows} | {*shard.excluded}
    if weights is not None:
        job.model.set_weights(weights)
    trial = replace(shard, excluded=tuple(sorted(others)), trial=True)
    examples = targets(job, epoch, trial, np.array(rows))
    for document in range(len(rows)):
        gradient(job.model, examples.take(np.array([document])), [0])


def _rejection(shard: TrainingShard, row: int) -> Rejection:
    table = shard.table()
    origin = int(shard.origins(table)[row])
    return Rejection(table["id"][origin].as_py(), table["source"][origin].as_py(), KILLER)
