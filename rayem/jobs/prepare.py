"""prepare: from files to a corpus."""

from collections.abc import Sequence

import pyarrow as pa

from rayem.jobs.bulk.driver import run_shards
from rayem.jobs.bulk.log import Summary
from rayem.jobs.bulk.reading import Reader
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.worker import ShardJob
from rayem.jobs.executor import Executor
from rayem.options import InputOptions, OutputOptions
from rayem.storage.corpus import shard_bytes
from rayem.storage.location import Location


class Preparing(ShardJob):
    title = "Preparing"

    def convert(self, documents: pa.Table, done: Done) -> pa.Table:
        return documents

    def save(self, name: str, result: pa.Table, done: Done) -> None:
        [file] = self.results(name, done)
        self.write(file, shard_bytes(result), done)

    def results(self, name: str, done: Done) -> list[str]:
        return [f"shard-{name}.parquet"]


def preparing(out: Location, options: InputOptions) -> Preparing:
    reader = Reader.of(options, out)
    return Preparing(reader, reader.options.model_dump())


def prepare(
    inputs: Sequence[str],
    out: Location,
    options: InputOptions,
    writing: OutputOptions,
    executor: Executor,
) -> Summary:
    return run_shards(preparing(out, options), "corpus", inputs, writing, executor)[0]
