"""The driver of a bulk job: it plans the shards, and has workers do those not yet done."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from rayem.core.text import counted
from rayem.jobs.bulk import checks
from rayem.jobs.bulk.background import Background
from rayem.jobs.bulk.bundles import Bundles
from rayem.jobs.bulk.grouping import shard_size, worker_memory
from rayem.jobs.bulk.large import LargeFiles
from rayem.jobs.bulk.listing import STDIN, files_of
from rayem.jobs.bulk.log import ShardLog, Summary
from rayem.jobs.bulk.outcome import conclude, unify_shard_schemas
from rayem.jobs.bulk.plan import Plan
from rayem.jobs.bulk.resuming import add_large_files, recover
from rayem.jobs.bulk.stdin import StandardInput
from rayem.jobs.bulk.stored import Stored
from rayem.jobs.bulk.work import Work
from rayem.jobs.bulk.worker import ShardJob
from rayem.jobs.executor import Executor
from rayem.legacy.outputs import upgrade_records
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
    size, piped = (begun or {}).get("part_bytes"), STDIN in inputs
    stdin = StandardInput(job.reader, size := size or shard_size(writing)) if piped else None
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
    with opening as output, Background() as background:
        job, roots = job.continuing(output), checks.check_roots(output, inputs)
        job.check_input()
        upgrade_records(output)
        if stdin:
            stdin.attach(output)
        stored = Stored(out, job.results, background)
        shard_log = ShardLog(out, bundles := Bundles(stored))
        plan = Plan(output, stored, job.reader, writing)
        files = job.reader.inputs(inputs, stdin.file if stdin else None)
        added, size = plan.update(files, quick=job.is_quick()), size or plan.shard_bytes
        output.save(inputs=roots, part_bytes=size, last_change=plan.last_change)
        recover(job, plan, stored, bundles, shard_log)
        large = LargeFiles(stored, shard_log, job.reader, size, stdin)
        held = add_large_files(large, plan, stored, shard_log)
        work = Work(job, output, plan, stored, shard_log, large, executor, held)
        _do(work, inputs, added, job.memory() or worker_memory(writing, plan.shard_bytes))
        large.record_all()
        stored.delete_copies()
        if job.settings.get("format") == "parquet":
            unify_shard_schemas(shard_log, output, job.write)
        background.finish()
        return shard_log.summary, conclude(job, shard_log, output, writing, corpora)


def check_can_start(
    job: ShardJob, inputs: Sequence[str], executor: Executor, stdin: StandardInput | None = None
) -> None:
    """Make a document and reach the cluster, which is too slow to do except for --overwrite."""
    checks.check_result(replace(job), inputs, stdin)
    executor.expect(small=True, memory=job.memory())


def _do(work: Work, inputs: Sequence[str], added: int, memory: int) -> None:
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
    work.executor.expect(small=small, paths=paths, memory=memory)
    work.run()
