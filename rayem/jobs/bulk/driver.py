"""The driver of a bulk job: it plans the shards, and has workers do those not yet done."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from rayem.core.text import counted
from rayem.jobs.bulk import checks
from rayem.jobs.bulk.large import LargeFiles
from rayem.jobs.bulk.listing import STDIN, files_of
from rayem.jobs.bulk.log import ShardLog, Summary
from rayem.jobs.bulk.outcome import conclude, unify_shard_schemas
from rayem.jobs.bulk.plan import Plan
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stdin import StandardInput
from rayem.jobs.bulk.stored import Done, Stored
from rayem.jobs.bulk.work import Work
from rayem.jobs.bulk.worker import ShardJob
from rayem.jobs.executor import Executor
from rayem.legacy.outputs import copied_parts, upgrade_records
from rayem.options import OutputOptions
from rayem.storage.corpus import Provenance
from rayem.storage.output import MANIFEST, open_output, read_manifest

log = logging.getLogger(__name__)


def run_shards(
    job: ShardJob, kind: str, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> tuple[Summary, Provenance]:
    """Bring the output up to date with the inputs. Input left out is an error only at the end."""
    out, options = job.reader.out, job.reader.options
    corpora = checks.check_inputs(inputs, options, out)
    begun = None if writing.overwrite else read_manifest(out)
    size = (begun or {}).get("part_bytes", writing.shard_bytes)
    stdin = StandardInput(job.reader, size) if STDIN in inputs else None
    if not (begun and "inputs" in begun):
        checks.check_columns(job, inputs, stdin)
    opening = open_output(
        out,
        kind,
        job.settings,
        overwrite=writing.overwrite,
        reads=[*checks.locations_read(inputs, options), *job.reads()],
        check=partial(check_can_start, job, inputs, executor, stdin),
    )
    with opening as output:
        job, roots = job.continuing(output), checks.check_roots(output, inputs)
        job.check_input()
        upgrade_records(output)
        if stdin:
            stdin.attach(output)
        stored, shard_log = Stored(out, job.results), ShardLog(out)
        plan = Plan(output, stored, job.reader, writing)
        added = plan.update(job.reader.inputs(inputs, stdin.file if stdin else None))
        output.save(inputs=roots, part_bytes=size, last_change=plan.last_change)
        _recover(job, plan, stored, shard_log)
        large = LargeFiles(stored, shard_log, job.reader, size, stdin)
        held = _add_large_files(large, plan, stored, shard_log)
        _do(Work(job, output, plan, stored, shard_log, large, executor, held), inputs, added)
        large.record_ended()
        stored.delete_copies()
        if job.settings.get("format") == "parquet":
            unify_shard_schemas(shard_log, output, job.write)
        return shard_log.summary, conclude(job, shard_log, output, writing, corpora)


def check_can_start(
    job: ShardJob, inputs: Sequence[str], executor: Executor, stdin: StandardInput | None = None
) -> None:
    """Make a document and reach the cluster, which is too slow to do except for --overwrite."""
    checks.check_result(replace(job), inputs, stdin)
    executor.expect(small=True, memory=job.memory())


def _do(work: Work, inputs: Sequence[str], added: int) -> None:
    """Start the workers only if there is something to do, and Ray only for more than one shard."""
    out, options = work.job.reader.out, work.job.reader.options
    finished = counted(len(work.shard_log.finished), "finished shard")
    first = list(islice(chain(work.waiting(), work.large), 2))
    if not first:
        log.info("%s is up to date: %s.", out, finished)
        return
    work.output.reopen()
    if work.shard_log.finished:
        log.info("Continuing %s: %s, %s.", out, finished, counted(added, "new file"))
    files = (given.file for shard in chain(work.waiting(), work.large) for given in shard.inputs)
    work.job.get_ready(files)
    # Every node looks for one file of each input and of the output.
    named = (work.job.reader.files(where) for where in inputs[:100] if where != STDIN)
    edus = [files_of(options.edus)] if options.edus else []
    paths = [file.uri for listed in chain(named, edus) for file in islice(listed, 1)]
    small = len(first) == 1 and first[0].kind != "large"
    paths.append((out / MANIFEST).uri)
    work.executor.expect(small=small, paths=paths, memory=work.job.memory())
    work.run()


def _recover(job: ShardJob, plan: Plan, stored: Stored, shard_log: ShardLog) -> None:
    """Count the shards that earlier runs finished, if their results are what those wrote."""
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


def _add_large_files(
    large: LargeFiles, plan: Plan, stored: Stored, shard_log: ShardLog
) -> dict[str, dict[str, Shard]]:
    """Add the files that have parts to come. Returns, by file, the parts that are cut already."""
    held = {}
    for shard in (shard for shard in plan if shard.kind == "large"):
        record, finished = stored.split_record(shard.name), shard_log.parts_of(shard.name)
        if record and len(finished) == record["parts"]:
            continue
        if names := record and copied_parts(stored.out, shard.name, record, shard_log.finished):
            held[shard.name] = {name: Shard(name, "part", shard.inputs) for name in names}
        elif shard.name not in plan.gone:
            # Cutting cannot go on after a part whose place in the file is unknown.
            for name in (name for name in finished if shard_log.part(name) is None):
                shard_log.forget(name)
                stored.discard(name)
            large.add(shard, grown=shard.name in plan.grown)
    return held


def _recorded(plan: Plan, stored: Stored) -> Iterator[Shard]:
    for shard in plan:
        if shard.kind == "large":
            yield from (Shard(n, "part", shard.inputs) for n in stored.recorded_parts(shard.name))
        elif stored.has_record(shard.name):
            yield shard
