"""--dry-run: the CPU-hours of a bulk job, from timing a small sample here. Nothing is written."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

from rayem.annotate import preparer
from rayem.core.errors import UsageError
from rayem.core.text import counted
from rayem.jobs.executor import Executor
from rayem.jobs.shards.driver import check_inputs
from rayem.jobs.shards.listing import STDIN, Input, list_inputs
from rayem.jobs.shards.worker import ShardJob

FILES, RECORDS = 100, 50  # of the sample, and of each file in it
SECONDS = 10.0


@dataclass
class Estimate:
    files: int
    documents: int
    edus: int
    cpu_hours: float
    timed_documents: int

    def __str__(self) -> str:
        hours = f"{self.cpu_hours:,.2f}" if self.cpu_hours >= 0.01 else "under 0.01"
        return (
            f"About {counted(self.documents, 'document')} and {counted(self.edus, 'EDU')} in "
            f"{counted(self.files, 'file')}: {hours} CPU-hours, estimated from "
            f"{counted(self.timed_documents, 'document')}."
        )


def estimate(job: ShardJob, inputs: Sequence[str]) -> Estimate:
    """Scales the sample by bytes. It does not foresee what --dedupe will save."""
    if STDIN in inputs:
        raise UsageError("--dry-run cannot sample standard input.")
    options = job.reader.options
    check_inputs(inputs, options, job.reader.out)
    rng, sample = random.Random(0), list[Input]()
    files = size = 0
    for given in list_inputs(inputs, job.reader.out):
        files, size = files + 1, size + given.file.size
        if len(sample) < FILES:
            sample.append(given)
        elif (slot := rng.randrange(files)) < FILES:
            sample[slot] = given
    rng.shuffle(sample)
    if any(not g.file.corpus and preparer.needs_annotator(g.file.name, options) for g in sample):
        preparer.check(options)

    here = Executor()
    shared = here.share(job)
    covered = seconds = 0.0
    documents = edus = 0
    for number, given in enumerate(sample):
        for _ in range(1 if number else 2):  # the first pass loads models and compiled code
            started = time.process_time()
            done, share = here.submit(shared, ShardJob.try_sample, (given, RECORDS))
        seconds += time.process_time() - started
        covered += share * given.file.size
        documents, edus = documents + done.documents, edus + done.edus
        if seconds > SECONDS:
            break
    scale = size / max(covered, 1)
    if options.sample and documents:
        scale = min(scale, options.sample / documents)
    hours = scale * seconds / 3600
    return Estimate(files, round(scale * documents), round(scale * edus), hours, documents)
