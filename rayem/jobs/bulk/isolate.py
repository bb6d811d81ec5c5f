"""Finishing a shard that failed: by trying again, or by finding documents that kill workers."""

import logging

from rayem.core.errors import RayemError
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.worker import Choice, ShardJob
from rayem.jobs.executor import Executor, LostError, Shared, killers, results

ROUNDS = 3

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
    found: list[int] = []
    for _ in range(ROUNDS):
        try:
            [(_, count)] = results(executor.map(job, ShardJob.count, [(shard,)]))
            suspects = sorted({*range(count)} - {*choice.skip, *found})
            found += killers(executor, job, ShardJob.probe, [suspects], shard, count)
            call = (shard, choice._replace(killers=found))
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
