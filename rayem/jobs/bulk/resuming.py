"""What earlier runs have finished, and what is left of their large files."""

from collections.abc import Iterator
from functools import lru_cache

from rayem.jobs.bulk.bundles import Bundles
from rayem.jobs.bulk.large import LargeFiles
from rayem.jobs.bulk.log import ShardLog
from rayem.jobs.bulk.plan import Plan
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stored import Done, Stored
from rayem.jobs.bulk.worker import ShardJob
from rayem.legacy.outputs import copied_parts

FILES_AT_ONCE = 4096  # large files whose parts may be mixed in the bundles


def recover(
    job: ShardJob, plan: Plan, stored: Stored, bundles: Bundles, shard_log: ShardLog
) -> None:
    """Count the shards that earlier runs finished, if their results are what those wrote."""
    seen: set[str] = set()
    planned_as = lru_cache(FILES_AT_ONCE)(plan.get)

    def check(shard: Shard, done: Done) -> None:
        if done.part:
            shard = shard._replace(part=Part(*done.part))
        if done.fingerprint == job.fingerprint(shard) and stored.is_intact(shard.name, done):
            shard_log.add(shard.name, done)

    for name, record in bundles:
        if name not in seen and (planned := planned_as(name.partition("-")[0])):
            seen.add(name)
            check(planned if planned.name == name else _part(name, planned), Done(**record))
    others = (shard for shard in _recorded(plan, stored, seen) if shard.name not in seen)
    for shard, done in stored.background.ahead(lambda x: Done.read(stored.out, x.name), others):
        if done:
            done.notes, done.stamp = [], stored.record_stamp(shard.name) or ""
            check(shard, done)
    shard_log.start_clock()


def add_large_files(
    large: LargeFiles, plan: Plan, stored: Stored, shard_log: ShardLog
) -> dict[str, dict[str, Shard]]:
    """Add the files that have parts to come. Returns, by file, the parts that are cut already."""
    held, records = {}, dict(stored.split_records(plan.large))
    for shard in filter(None, map(plan.get, plan.large)):
        record, finished = records.get(shard.name), shard_log.parts_of(shard.name)
        if record and len(finished) == record["parts"]:
            continue
        if names := record and copied_parts(stored.out, shard.name, record, shard_log.finished):
            held[shard.name] = {name: _part(name, shard) for name in names}
        elif shard.name not in plan.gone:
            # Cutting cannot go on after a part whose place in the file is unknown.
            for name in (name for name in finished if shard_log.part(name) is None):
                shard_log.forget(name)
                stored.discard(name)
            large.add(shard, record, grown=shard.name in plan.grown)
    return held


def _recorded(plan: Plan, stored: Stored, seen: set[str]) -> Iterator[Shard]:
    for shard in plan.without(seen):
        if shard.kind == "large":
            yield from (_part(name, shard) for name in stored.recorded_parts(shard.name))
        elif stored.has_record(shard.name):
            yield shard


def _part(name: str, large: Shard) -> Shard:
    return Shard(name, "part", large.inputs)
