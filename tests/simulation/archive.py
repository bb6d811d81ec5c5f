"""`parse` of an archive in a simulated bucket, by the real driver on a simulated cluster."""

import math
import random
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

from rayem.formats.schemas import spelt
from rayem.jobs.bulk.cutting import STEP_SECONDS
from rayem.jobs.bulk.reading import copy_name, digest
from rayem.jobs.bulk.shard import Part
from rayem.jobs.parse import Parsing, parse, parsing
from rayem.options import InputOptions, OutputOptions
from rayem.pipeline.table import SCHEMA
from rayem.storage.location import locate
from tests.simulation.bucket import Bucket
from tests.simulation.cluster import Cluster

IN, OUT = "s3://archive/in", "s3://archive/out"
ARTICLE, EDU = 4000, 55  # bytes of text
PARSING, CUTTING = 0.33e6, 20e6  # bytes of text a second: `en`, and reading compressed JSONL
SPREAD = 0.3  # the standard deviation of the logarithm of a shard's time
STRAGGLERS, SLOWER = 0.01, 5  # So many of the shards take so many times as long.
SPELT = spelt(SCHEMA)


@dataclass
class Archive:
    clock: object
    shard_bytes: int  # as the job will choose or is told
    seed: int = 0
    worked: Counter = field(default_factory=Counter)  # how often each shard was begun
    lost_shards: float = 0  # the share of shards whose worker is lost in the middle

    def __post_init__(self):
        self.bucket, self.random, self.files = Bucket(self.clock), random.Random(self.seed), 0

    def add(self, files, shards_a_file):
        """A file of several shards is compressed, so it can only be cut from its start."""
        for _ in range(files):
            size, suffix = self.shard_bytes, "jsonl"
            if shards_a_file > 1:
                size, suffix = shards_a_file * self.shard_bytes // 3, "jsonl.gz"
            self.bucket.add(f"in/{self.files:07}.{suffix}", size)
            self.files += 1

    def parse(self, cores, meanwhile=lambda cluster: None, **options):
        """Runs the command on a new cluster. Returns its summary and that cluster."""
        self.cluster = Cluster(self.clock, cores)
        with self.bucket.serving(), self.cluster.running():
            job = Simulated(**vars(parsing(locate(OUT), None, "parquet", True, InputOptions())))
            meanwhile(self.cluster)
            Simulated.archive = self
            with closing(self.cluster.executor()) as executor:
                return parse(job, [IN], OutputOptions(**options), executor), self.cluster

    def work(self, shard, size):
        seconds = size / PARSING * self.random.lognormvariate(-(SPREAD**2) / 2, SPREAD)
        seconds *= SLOWER if self.random.random() < STRAGGLERS else 1
        if self.random.random() < self.lost_shards:
            cluster, actor = self.cluster, self.cluster.at_work
            moment = self.clock.monotonic() + self.random.uniform(0, seconds)
            self.clock.at(moment, lambda: cluster.lose(actor))
        self.worked[shard.name] += 1
        self.clock.sleep(seconds)


class Simulated(Parsing):
    """It takes the time of reading and parsing, and stores real records of empty results."""

    archive: Archive

    def result(self, shard, choice, done):
        size = self.archive.shard_bytes
        self.archive.work(shard, size)
        done.documents, done.edus = size // ARTICLE, size // EDU
        done.languages = {"en": done.documents}
        done.provenance = {"annotator": "rules", "annotator_model": None, "scheme": None}

    def save(self, name, result, done):
        self.write(self.results(name, done)[0], b"", done)
        done.schema = SPELT

    @cached_property
    def _cutter(self):
        return _Cutter(self.reader, self.archive)


class _Cutter:
    def __init__(self, reader, archive):
        self._reader, self._archive, self._read = reader, archive, Counter()

    def step(self, shard, after, size, most_copies):
        """A worker that takes over a file must first read it up to where the last one was."""
        count, first = math.ceil(self._reader.text_bytes(shard.file) / size), self._read[shard.name]
        wanted = after.number + 1 if after else 0
        end = min(first + max(int(STEP_SECONDS * CUTTING / size), 1), wanted + most_copies, count)
        self._archive.clock.sleep((end - first) * size / CUTTING)
        self._read[shard.name], parts = end, []
        for k in range(wanted, end):
            name, rows = shard.piece(k).name, size // ARTICLE
            self._archive.bucket.add(f"out/{copy_name(name)}", size // 3)
            where = k * rows, (k + 1) * rows, (k + 1) * rows, 0, 0
            known_by = digest(name.encode()), shard.file.stamp
            parts.append(Part(k, "copy", *where, *known_by, k == count - 1))
        return parts
