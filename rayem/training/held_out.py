"""Documents that a run does not train on, whose teachers' trees show what it has gained."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np
import pyarrow as pa

from rayem.core.labelled import Parsed
from rayem.core.table import to_batch
from rayem.jobs.executor import Executor, Job, results
from rayem.jobs.progress import progress
from rayem.models.baseline import Baseline
from rayem.models.prior.initialisers import PRIOR
from rayem.storage.corpus import CorpusShard, shard_bytes
from rayem.storage.location import Location
from rayem.storage.run import Run
from rayem.training.corpus import TrainingShard, cut_long
from rayem.training.inputs import SHARDS, load_shards, save_shards
from rayem.training.teachers import Teachers
from rayem.training.teaching import Teaching

FIRST_NUMBER = 10**9  # of their shards, which stay apart from those that are trained on
DOCUMENTS = 10  # in a shard, so that several workers can share the labelling


def store(run: Run, documents: pa.Table, max_edus: int) -> None:
    shards = []
    for first in range(0, len(documents), DOCUMENTS):
        part, file = documents.slice(first, DOCUMENTS), _file(run, first)
        file.write(data := shard_bytes(part))
        batch = cut_long(to_batch(part), max_edus)
        stored = CorpusShard(file.uri, sha256(data).hexdigest(), len(part))
        shards.append(TrainingShard(0, stored, [], len(batch), len(batch.opens), max_edus))
    save_shards(run.held_out, shards)


def _file(run: Run, first: int) -> Location:
    return run.held_out / f"{first}.parquet"


@dataclass(frozen=True)
class HeldOut:
    examples: Parsed
    documents: int


def labelled(run: Run, teaching: Teaching, executor: Executor) -> HeldOut | None:
    """The workers label them once, and the run keeps those trees."""
    if not (run.held_out / SHARDS).exists():
        return None
    listed = load_shards(run.held_out, teaching.recipe.loop.max_training_edus, FIRST_NUMBER)
    shards = [  # The run may have been moved since they were listed.
        replace(shard, stored=replace(shard.stored, uri=_file(run, k * DOCUMENTS).uri))
        for k, shard in enumerate(listed)
    ]
    job, parts = executor.share(_Labelling(teaching.fixed_teachers(run))), {}
    with progress("Labelling held-out documents", len(shards), "shards") as advance:
        for (shard,), found in results(executor.map(job, _Labelling.label, zip(shards), 5)):
            parts[shard.number] = found
            advance(shard.edus)
    examples = Parsed.join([parts[shard.number] for shard in shards])
    return HeldOut(examples, sum(shard.stored.documents for shard in shards))


@dataclass
class _Labelling(Job):
    teachers: Teachers

    def label(self, shard: TrainingShard) -> Parsed:
        return self.teachers(shard, np.arange(shard.documents), Baseline(PRIOR), self.device)
