"""--dry-run: a bulk job's time and output, from working on a small sample here."""

import math
import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
from rich.filesize import decimal

from rayem.core.errors import UsageError
from rayem.core.text import counted, duration
from rayem.jobs.bulk.driver import check_inputs
from rayem.jobs.bulk.listing import STDIN, Input, list_inputs
from rayem.jobs.bulk.rehearsal import check_columns
from rayem.jobs.bulk.shard import text_bytes
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.worker import ShardJob
from rayem.jobs.executor import Executor
from rayem.options import OutputOptions
from rayem.storage.location import find, locate
from rayem.text import preparer

FILES, RECORDS = 100, 50  # of the sample, and of each file in it
FEW_RECORDS = 4  # for a large model
SECONDS = 10.0


@dataclass
class Estimate:
    files: int
    documents: int
    edus: int
    cpu_hours: float
    timed_documents: int
    workers: int  # those asked for, but no more than there are shards
    wall_hours: float
    output_bytes: int

    def __str__(self) -> str:
        hours = f"{self.cpu_hours:,.2f}" if self.cpu_hours >= 0.01 else "under 0.01"
        return (
            f"About {counted(self.documents, 'document')} and {counted(self.edus, 'EDU')} in "
            f"{counted(self.files, 'file')}: {hours} CPU-hours, estimated from "
            f"{counted(self.timed_documents, 'document')}.\n"
            f"Time with {counted(self.workers, 'worker')} at work: "
            f"{duration(3600 * self.wall_hours)} once started, on CPU cores like this one.\n"
            f"Output: about {decimal(self.output_bytes)}."
        )


@dataclass
class Sample:
    results: list[pa.Table]
    documents: int
    edus: int
    seconds: float
    scale: float  # from the sample to the whole input
    files: int  # in the whole input
    text_bytes: float


def estimate(
    job: ShardJob, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> Estimate:
    sample = sampled(job, inputs)
    scale, shards = sample.scale, math.ceil(sample.text_bytes / writing.shard_bytes)
    hours = scale * sample.seconds / 3600
    workers = max(min(executor.planned_workers(job.memory()), shards), 1)
    output = round(scale * _stored_bytes(job, sample.results))
    counts = sample.files, round(scale * sample.documents), round(scale * sample.edus)
    return Estimate(*counts, hours, sample.documents, workers, hours / workers, output)


def sampled(job: ShardJob, inputs: Sequence[str]) -> Sample:
    """The sample is scaled by bytes. It does not foresee what --dedupe will save."""
    if STDIN in inputs:
        raise UsageError("--dry-run cannot sample standard input.")
    options = job.reader.options
    check_inputs(inputs, options, job.reader.out)
    check_columns(job, inputs, None)
    rng, sample = random.Random(0), list[Input]()
    files = size = 0
    text = 0.0
    for given in list_inputs(inputs, job.reader.out):
        files, size = files + 1, size + given.file.size
        text += text_bytes(given.file, options)
        if len(sample) < FILES:
            sample.append(given)
        elif (slot := rng.randrange(files)) < FILES:
            sample[slot] = given
    rng.shuffle(sample)
    if any(not g.file.corpus and preparer.needs_annotator(g.file.name, options) for g in sample):
        job.check_annotator()
    job.fetch()

    here = Executor()
    shared = here.share(job)
    covered = seconds = 0.0
    documents = edus = 0
    results = []
    records = FEW_RECORDS if job.memory() else RECORDS
    for number, given in enumerate(sample):
        for _ in range(1 if number else 2):  # the first pass loads models and compiled code
            started = time.process_time()
            result, done, share = here.submit(shared, ShardJob.try_sample, (given, records))
        seconds += time.process_time() - started
        covered += share * given.file.size
        documents, edus = documents + done.documents, edus + done.edus
        results.append(result)
        if seconds > SECONDS:
            break
    scale = size / max(covered, 1)
    if options.sample and documents:
        scale = min(scale, options.sample / documents)
    return Sample(results, documents, edus, seconds, scale, files, text)


def _stored_bytes(job: ShardJob, results: list[pa.Table]) -> int:
    """Saves the results in a temporary folder. Those with the same columns make one shard."""
    shards: dict[pa.Schema, list[pa.Table]] = {}
    for result in filter(len, results):
        shards.setdefault(result.schema, []).append(result)
    with tempfile.TemporaryDirectory(prefix="rayem-") as folder:
        trial = replace(job, reader=replace(job.reader, out=locate(folder)))
        for number, tables in enumerate(shards.values()):
            trial.save(f"{number:06}", pa.concat_tables(tables), Done())
        return sum(entry.size for entry in find(folder))
