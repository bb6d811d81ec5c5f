"""Going on after a process is lost, and leaving out a document that kills one every time."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import numpy as np

from rayem.core.batch import Floats
from rayem.core.errors import RayemError, Rejection
from rayem.jobs.executor import LostError
from rayem.storage.arrays import DamagedError
from rayem.storage.location import Location
from rayem.storage.output import REJECTED
from rayem.training.corpus import TrainingShard
from rayem.training.job import TrainingJob
from rayem.training.loop import Loop
from rayem.training.m_step import gradient
from rayem.training.state import State
from rayem.training.trainer import Trainer

SUSPICIOUS_LOSSES, MOST_LOSSES = 3, 10  # in a row, with no progress between them
CONVICTION = 3  # A document must kill so many workers by itself, since spot machines die too.
KILLER = "it killed or stalled its worker every time, even by itself."
EXCLUDED = "_excluded.json"

log = logging.getLogger(__name__)


def run_to_the_end(new_loop: Callable[[], Loop]) -> State:
    """`new_loop` reads the run's excluded documents, so it is called again when they change."""
    loop, furthest, losses = new_loop(), (0, 0, 0), 0
    while True:
        try:
            return loop.run()
        except (LostError, DamagedError) as error:
            losses = 1 if loop.reached > furthest else losses + 1
            furthest = max(furthest, loop.reached)
            if losses == MOST_LOSSES:
                raise RayemError(
                    f"Training fails at the same point every time ({error}). If memory runs "
                    "out, lower piece_size or max_training_edus."
                ) from None
            log.warning("Recovering: %s", error)
        if losses % SUSPICIOUS_LOSSES == 0 and _exclude_killers(loop):
            loop, losses = new_loop(), 0


def with_exclusions(shards: Sequence[TrainingShard], run: Location) -> list[TrainingShard]:
    known = (run / EXCLUDED).read_json() if (run / EXCLUDED).exists() else {}
    return [replace(s, excluded=tuple(known.get(str(s.number), ()))) for s in shards]


def _exclude_killers(loop: Loop) -> bool:
    job, run = loop.job, loop.job.run.folder
    log.warning("Training fails at one point again and again. Looking for a document to blame.")
    pieces = (piece for batch in loop.under_way for piece in batch)
    suspects = [(part.shard, job.rows(part)[rows].tolist()) for p in pieces for part, rows in p]
    try:
        killers = _killers(loop, suspects)
    except LostError:
        return False
    if not killers:
        return False
    excluded = {shard.number: set(shard.excluded) for shard in job.shards if shard.excluded}
    for number, row in killers:
        excluded.setdefault(number, set()).add(row)
    rejections = [_rejection(job.shards[k], row) for k in excluded for row in sorted(excluded[k])]
    (run / REJECTED).write("".join(f"{json.dumps(asdict(r))}\n" for r in rejections).encode())
    (run / EXCLUDED).write_json({number: sorted(rows) for number, rows in excluded.items()})
    for number, row in killers:
        log.warning(
            "Training leaves out %s: %s", _rejection(job.shards[number], row).source, KILLER
        )
    return True


def _killers(loop: Loop, suspects: list[tuple[int, list[int]]]) -> list[tuple[int, int]]:
    """Groups of documents that lose their worker are halved until single ones are left."""
    loop.ask(Trainer.position)
    epoch, weights, alone = loop.reached[0], loop.epoch_weights(), []

    def lost(groups: list[tuple[int, list[int]]], attempts: int) -> list[tuple[int, list[int]]]:
        calls = [(epoch, number, rows, weights) for number, rows in groups]
        finished = loop.executor.map(loop.workers, _try_documents, calls, attempts=attempts)
        return [call[1:3] for call, result in finished if isinstance(result, LostError)]

    while suspects := lost(suspects, 1):
        alone += [(number, rows) for number, rows in suspects if len(rows) == 1]
        suspects = [
            (number, half)
            for number, rows in suspects
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :])
            if len(rows) > 1
        ]
    return sorted({(number, rows[0]) for number, rows in lost(alone, CONVICTION - 1)})


def _try_documents(
    job: TrainingJob, epoch: int, number: int, rows: list[int], weights: Floats
) -> None:
    """Both steps for these documents of a shard and no others. Nothing is stored."""
    shard = job.shards[number]
    others = {*range(shard.documents)} - {*rows} | {*shard.excluded}
    job.model.set_weights(weights)
    trial = replace(shard, excluded=tuple(sorted(others)), trial=True)
    examples = job.targets(epoch)(trial, np.array(rows), job.model, job.device)
    for document in range(len(rows)):
        gradient(job.model, examples.take(np.array([document])), [0])


def _rejection(shard: TrainingShard, row: int) -> Rejection:
    table = shard.table()
    origin = int(shard.origins(table)[row])
    return Rejection(table["id"][origin].as_py(), table["source"][origin].as_py(), KILLER)
