"""Finishing a shard that failed: by trying again, or by finding documents that kill workers."""

import logging

from rayem.core.errors import RayemError
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.worker import Choice, ShardJob
from rayem.jobs.executor import Executor, LostError, Shared, results

ROUNDS = 3
KILLS = 3  # workers that a document must kill by itself, since spot machines die too

log = logging.getLogger(__name__)


def finish(
    executor: Executor, job: Shared, shard: Shard, choice: Choice, trouble: Exception
) -> Done:
    """Only a document that kills workers by itself is rejected. Any other fault ends the job."""
    if not isinstance(trouble, LostError):
        [(_, result)] = executor.map(job, ShardJob.run, [(shard, choice)], attempts=2)
        if not isinstance(result, LostError):
            return _done(result)
    log.warning("Shard %s lost its worker twice. Looking for a document to blame.", shard.name)
    killers: list[int] = []
    for _ in range(ROUNDS):
        try:
            [(_, count)] = results(executor.map(job, ShardJob.count, [(shard,)]))
            killers += _killers(executor, job, shard, [*choice.skip, *killers], count)
            call = (shard, choice._replace(killers=killers))
            [(_, done)] = results(executor.map(job, ShardJob.run, [call]))
            return _done(done)
        except LostError:
            continue
    raise RayemError(
        f"Shard {shard.name} (from {shard.file.source}) loses its worker, and no one "
        "document is to blame. Give workers more memory, or raise --task-timeout."
    )


def _done(result: Done | RayemError) -> Done:
    if isinstance(result, RayemError):
        raise result
    return result


def _killers(
    executor: Executor, job: Shared, shard: Shard, skip: list[int], count: int
) -> list[int]:
    suspects, found = [(0, count)], []
    while suspects:
        halves = [(a, b) for i, j in suspects for a, b in ((i, (i + j) // 2), ((i + j) // 2, j))]
        calls = [(shard, skip, first, end, count) for first, end in halves if first < end]
        lost = [
            call
            for call, result in executor.map(job, ShardJob.probe, calls, attempts=1)
            if isinstance(result, LostError)
        ]
        found += [call for call in lost if call[3] - call[2] == 1]
        suspects = [(call[2], call[3]) for call in lost if call[3] - call[2] > 1]
    retried = executor.map(job, ShardJob.probe, found, attempts=KILLS - 1)
    return sorted(call[2] for call, result in retried if isinstance(result, LostError))
