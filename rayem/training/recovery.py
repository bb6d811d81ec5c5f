"""Going on after a process is lost, and leaving out a document that kills one every time."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import numpy as np

from rayem.core.batch import Floats
from rayem.core.errors import RayemError, Rejection
from rayem.jobs.executor import KILLER, LostError, killers
from rayem.storage.arrays import DamagedError
from rayem.storage.location import Location
from rayem.storage.output import REJECTED
from rayem.training.checkpoints import State
from rayem.training.e_step import targets
from rayem.training.job import TrainingJob
from rayem.training.loop import Loop
from rayem.training.m_step import gradient
from rayem.training.shards import TrainingShard
from rayem.training.trainer import Trainer

SUSPICIOUS_FAILURES, MOST_FAILURES = 3, 10  # in a row, with no progress between them
EXCLUDED = "_excluded.json"

log = logging.getLogger(__name__)


def run_to_the_end(new_loop: Callable[[], Loop]) -> State:
    """`new_loop` reads the run's excluded documents, so it is called again when they change."""
    loop, furthest, failures = new_loop(), (0, 0, 0), 0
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
        if failures % SUSPICIOUS_FAILURES == 0 and _exclude_killers(loop):
            loop, failures = new_loop(), 0


def with_exclusions(shards: Sequence[TrainingShard], run: Location) -> list[TrainingShard]:
    known = (run / EXCLUDED).read_json() if (run / EXCLUDED).exists() else {}
    return [replace(s, excluded=tuple(known.get(str(s.number), ()))) for s in shards]


def _exclude_killers(loop: Loop) -> bool:
    job, run = loop.job, loop.job.run.folder
    log.warning("Training fails at one point again and again. Looking for a document to blame.")
    pieces = (piece for batch in loop.under_way for piece in batch)
    suspects = [
        [(part.shard, row) for row in job.rows(part)[rows].tolist()]
        for piece in pieces
        for part, rows in piece
    ]
    try:
        loop.ask(Trainer.position)
        epoch, weights = loop.reached[0], loop.epoch_weights()
        found = killers(loop.executor, loop.workers, try_documents, suspects, epoch, weights)
    except LostError:
        return False
    if not found:
        return False
    excluded = {shard.number: set(shard.excluded) for shard in job.shards if shard.excluded}
    for number, row in found:
        excluded.setdefault(number, set()).add(row)
    rejections = [_rejection(job.shards[k], row) for k in excluded for row in sorted(excluded[k])]
    (run / REJECTED).write("".join(f"{json.dumps(asdict(r))}\n" for r in rejections).encode())
    (run / EXCLUDED).write_json({number: sorted(rows) for number, rows in excluded.items()})
    for number, row in found:
        log.warning(
            "Training leaves out %s: %s", _rejection(job.shards[number], row).source, KILLER
        )
    return True


def try_documents(
    job: TrainingJob, documents: list[tuple[int, int]], epoch: int, weights: Floats | None
) -> None:
    """Both steps for these rows of one shard, each given with its number. Nothing is stored."""
    shard, rows = job.shards[documents[0][0]], [row for _, row in documents]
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
