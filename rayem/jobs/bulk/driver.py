"""The driver of prepare and parse: it plans the shards, and has workers do those not yet done."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from rayem.core.text import counted
from rayem.jobs.bulk import checks
from rayem.jobs.bulk.large import LargeFiles
from rayem.jobs.bulk.listing import STDIN, files_of, list_inputs
from rayem.jobs.bulk.log import ShardLog, Summary
from rayem.jobs.bulk.outcome import conclude, unify_shard_schemas
from rayem.jobs.bulk.plan import Plan
from rayem.jobs.bulk.reading import copy_name
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stdin import StandardInput
from rayem.jobs.bulk.stored import Done, Stored
from rayem.jobs.bulk.work import Work
from rayem.jobs.bulk.worker import ShardJob
from rayem.jobs.executor import Executor
from rayem.options import OutputOptions
from rayem.storage.corpus import Provenance
from rayem.storage.output import MANIFEST, Output, open_output, read_manifest
from rayem.text import preparer

log = logging.getLogger(__name__)


def run_shards(
    job: ShardJob, kind: str, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> tuple[Summary, Provenance]:
    """Bring the output up to date with the inputs. Input left out is an error only at the end."""
    out, options = job.reader.out, job.reader.options
    corpora = checks.check_inputs(inputs, options, out)
    begun = None if writing.overwrite else read_manifest(out)
    size = (begun or {}).get("part_bytes", writing.shard_bytes)
    stdin = StandardInput(options, size) if STDIN in inputs else None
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
        checks.check_new_options(output, job.settings)
        job = _as_begun(job, output)
        roots = checks.check_roots(output, inputs)
        checks.check_edu_files(out, job.reader.edu_files.values())
        if stdin:
            stdin.attach(output)
        stored, shard_log = Stored(out, job.results), ShardLog(out)
        plan = Plan(output, stored, options, writing)
        added = plan.update(list_inputs(inputs, out, stdin.file if stdin else None))
        output.save(inputs=roots, part_bytes=size, last_change=plan.last_change)
        _recover(job, plan, stored, shard_log)
        large = LargeFiles(stored, shard_log, job.reader.options, size, stdin)
        copied = _add_large_files(large, plan, stored, shard_log)
        _do(Work(job, output, plan, stored, shard_log, large, executor, copied), inputs, added)
        large.record_ended()
        stored.delete_copies()
        if job.settings.get("format") == "parquet":
            unify_shard_schemas(shard_log, output, job.write)
        return shard_log.summary, conclude(shard_log, output, writing, corpora)


def check_can_start(
    job: ShardJob, inputs: Sequence[str], executor: Executor, stdin: StandardInput | None = None
) -> None:
    """Make a document and reach the cluster, which is too slow to do except for --overwrite."""
    checks.check_result(replace(job), inputs, stdin)
    executor.expect(small=True, memory=job.memory())


def _as_begun(job: ShardJob, output: Output) -> ShardJob:
    """Fingerprints use the stored settings, so that options of a later release change none."""
    settings = output.manifest["settings"]
    options = job.reader.options.model_copy(
        update={"page_columns": settings.get("page_columns", False)}
    )
    reader = replace(job.reader, options=options)
    return replace(job, reader=reader, settings=settings, stored_format=output.manifest["format"])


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
    if any(not file.corpus and preparer.needs_annotator(file.name, options) for file in files):
        work.job.check_annotator()
    work.job.fetch()
    # Every node looks for one file of each input and of the output.
    named = [where for where in (*inputs[:100], options.edus) if where and where != STDIN]
    paths = [file.uri for where in named for file in islice(files_of(where), 1)]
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
