"""Finding the shards that earlier runs finished, and whose results are still what they wrote."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from rayem.jobs.bulk.items import copy_name
from rayem.jobs.bulk.large import LargeFiles
from rayem.jobs.bulk.log import ShardLog
from rayem.jobs.bulk.plan import Plan
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stored import Done, Stored
from rayem.jobs.bulk.worker import ShardJob

log = logging.getLogger(__name__)


def recover(job: ShardJob, plan: Plan, stored: Stored, shard_log: ShardLog) -> None:
    recorded = _recorded(plan, stored)
    with ThreadPoolExecutor(16) as threads:
        while page := list(islice(recorded, 64)):
            records = threads.map(lambda shard: Done.read(stored.out, shard.name), page)
            for shard, done in zip(page, records, strict=True):
                if done and done.part:
                    shard = shard._replace(part=Part(*done.part))
                same = done and done.fingerprint == job.fingerprint(shard)
                if done and same and stored.is_intact(shard.name, done):
                    done.notes = []
                    shard_log.add(shard.name, done)
    shard_log.start_clock()


def add_large_files(
    large: LargeFiles, plan: Plan, stored: Stored, shard_log: ShardLog
) -> dict[str, dict[str, Shard]]:
    """Add the files that have parts to come. Returns the parts that format 1 copied, by file."""
    copied = {}
    for shard in (shard for shard in plan if shard.kind == "large"):
        record = stored.split_record(shard.name)
        if record and len(shard_log.parts_of(shard.name)) == record["parts"]:
            continue
        format_1 = record and "failed" not in record
        if record and format_1 and (parts := _copies(shard, record["parts"], stored, shard_log)):
            copied[shard.name] = {part.name: part for part in parts}
        elif shard.name not in plan.gone:
            large.add(shard)
    return copied


def _copies(large: Shard, count: int, stored: Stored, shard_log: ShardLog) -> list[Shard]:
    """Format 1 did not say where a part lies, so if a copy is gone the file is begun again."""
    parts = [large.piece(number) for number in range(count)]
    waiting = (part for part in parts if part.name not in shard_log.finished)
    if all(stored.stamp(copy_name(part.name)) for part in waiting):
        return parts
    log.warning("%s is read again from its start.", large.file.source)
    for part in parts:
        shard_log.forget(part.name)
        stored.discard(part.name)
    stored.delete([f"_split/{large.name}.json"])
    return []


def _recorded(plan: Plan, stored: Stored) -> Iterator[Shard]:
    for shard in plan:
        if shard.kind == "large":
            yield from (Shard(n, "part", shard.inputs) for n in stored.recorded_parts(shard.name))
        elif stored.has_record(shard.name):
            yield shard
