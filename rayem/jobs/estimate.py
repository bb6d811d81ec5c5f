"""--dry-run: a bulk job's time and output, from working on a small sample here."""

import math
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from rich.filesize import decimal

from rayem.core.errors import UsageError
from rayem.core.text import counted, duration
from rayem.jobs.bulk.articles import ArticleJob
from rayem.jobs.bulk.checks import check_columns, check_inputs
from rayem.jobs.bulk.grouping import shard_size
from rayem.jobs.bulk.listing import STDIN, Input, list_inputs
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.text_reader import Drawn
from rayem.jobs.executor import Executor
from rayem.options import OutputOptions
from rayem.storage.location import find, locate

FILES, RECORDS, SECONDS = 100, 250, 10.0  # the most that a sample takes
FIRST_GROUP, CORPUS_RECORDS = 4, 50  # records that are worked on together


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
    tokens_in: int | None = None  # that a language model would still take
    tokens_out: int | None = None

    def __str__(self) -> str:
        if self.tokens_in is not None:
            return (
                f"About {counted(self.documents, 'document')} and {counted(self.edus, 'EDU')} in "
                f"{counted(self.files, 'file')}. Nothing was sent.\n"
                f"The language model would take about {self.tokens_in:,} tokens in and "
                f"{self.tokens_out:,} tokens out, without corrections and reasoning."
            )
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
    scale: float  # from the sample's text to that of the whole input
    all_documents: float  # in the whole input, as are the next two
    files: int
    text_bytes: float


def estimate(
    job: ArticleJob, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> Estimate:
    sample = sampled(job, inputs)
    size = shard_size(writing, sample.text_bytes * job.is_quick())
    scale, shards = sample.scale, math.ceil(sample.text_bytes / size)
    _stored_bytes(job, sample.results[:1])  # loads what writes them
    started = time.process_time()
    output = round(scale * _stored_bytes(job, sample.results))
    hours = scale * (sample.seconds + time.process_time() - started) / 3600
    workers = max(min(executor.planned_workers(job.memory()), shards), 1)
    counts = sample.files, round(sample.all_documents), round(scale * sample.edus)
    return Estimate(*counts, hours, sample.documents, workers, hours / workers, output)


def sampled(job: ArticleJob, inputs: Sequence[str]) -> Sample:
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
        text += job.reader.text_bytes(given.file)
        if len(sample) < FILES:
            sample.append(given)
        elif (slot := rng.randrange(files)) < FILES:
            sample[slot] = given
    rng.shuffle(sample)
    job.get_ready(given.file for given in sample)

    # The first trial loads models and compiled code, and is not counted.
    next(_trials(job, sample[:1], 1), None)
    trials = _in_time(_trials(job, sample, RECORDS))
    if sum(each.seconds for each in trials) < SECONDS / 2:
        # What a later document had to load would count too much in so short a time.
        trials = _in_time(_trials(job, sample, RECORDS))
    documents, edus = sum(t.done.documents for t in trials), sum(t.done.edus for t in trials)
    by_count = size / max(sum(trial.by_count for trial in trials), 1)
    by_length = size / max(sum(trial.by_length for trial in trials), 1)
    wanted = min(options.sample / documents / by_count, 1) if options.sample and documents else 1
    results, seconds = [t.result for t in trials], sum(t.seconds for t in trials)
    whole = documents * by_count * wanted
    return Sample(results, documents, edus, seconds, by_length * wanted, whole, files, text)


class _Trial(NamedTuple):
    result: pa.Table
    done: Done
    seconds: float
    by_count: float  # the bytes of input that it stands for, as in `Drawn`
    by_length: float


def _trials(job: ArticleJob, files: Sequence[Input], records: int) -> Iterator[_Trial]:
    """Records are worked on in growing groups, since a shard has many and an annotator is slow."""
    here, each = Executor(), math.ceil(records / max(len(files), 1))
    shared, size = here.share(job), FIRST_GROUP
    for given in (given for given in files if given.file.corpus):
        started, most = time.process_time(), FIRST_GROUP if job.memory() else CORPUS_RECORDS
        result, done, share = here.submit(
            shared, ArticleJob.try_corpus, (given, min(most, records))
        )
        covered = share * given.file.size
        yield _Trial(result, done, time.process_time() - started, covered, covered)
    raw = (given for given in files if not given.file.corpus)
    drawn = ((x, given) for given in raw for x in _shuffled(job.reader.drawn(given.file, each)))
    while group := list(islice(drawn, size)):
        started, items = time.process_time(), [(x.item, given) for x, given in group]
        result, done = here.submit(shared, ArticleJob.try_items, (items,))
        by_count, by_length, reading = np.sum([x[1:] for x, _ in group], 0).tolist()
        yield _Trial(result, done, time.process_time() - started + reading, by_count, by_length)
        size *= 2


def _in_time(trials: Iterator[_Trial]) -> list[_Trial]:
    done: list[_Trial] = []
    for trial in trials:
        done.append(trial)
        if sum(each.seconds for each in done) > SECONDS:
            break
    return done


def _shuffled(records: list[Drawn]) -> list[Drawn]:
    return random.Random(0).sample(records, len(records))


def _stored_bytes(job: ArticleJob, results: list[pa.Table]) -> int:
    """Saves the results in a temporary folder. Those with the same columns make one shard."""
    shards: dict[pa.Schema, list[pa.Table]] = {}
    for result in filter(len, results):
        shards.setdefault(result.schema, []).append(result)
    with tempfile.TemporaryDirectory(prefix="rayem-") as folder:
        trial = replace(job, reader=replace(job.reader, out=locate(folder)))
        for number, tables in enumerate(shards.values()):
            trial.save(f"{number:06}", pa.concat_tables(tables), Done())
        return sum(entry.size for entry in find(folder))
