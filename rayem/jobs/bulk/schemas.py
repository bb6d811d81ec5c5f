"""Giving all the Parquet shards of an output one schema, so that other tools load it whole."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.formats.schemas import Widening, read_spelt, spelt
from rayem.formats.tree_table import parquet
from rayem.jobs.bulk.log import ShardLog
from rayem.jobs.bulk.stored import Done
from rayem.storage.output import Output


def unify(shard_log: ShardLog, output: Output, write: Callable[[str, bytes, Done], None]) -> None:
    """A shard's record holds its schema, so only those that differ are read."""
    out = output.folder

    def table(file: str) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader((out / file).read())).read()

    def record(shard: str, done: Done, schema: pa.Schema) -> None:
        done.schema = spelt(schema)
        done.write(out, shard)
        shard_log.forget(shard)
        shard_log.add(shard, replace(done, notes=[]))

    def rewrite() -> None:
        for shard, done in shard_log.items():
            if done.file and read_spelt(done.schema) != widening.schema:
                name, whole = done.file["name"], Done.read(out, shard) or done
                widened = widening.cast(table(name))
                write(name, parquet(widened), whole)
                record(shard, whole, widened.schema)

    for shard, done in shard_log.items():
        if done.file and done.schema is None:  # before format 3
            record(shard, Done.read(out, shard) or done, table(done.file["name"]).schema)
    distinct = dict.fromkeys(done.schema for done in shard_log.records() if done.file)
    if len(distinct) > 1:
        output.reopen()
        widening = Widening(map(read_spelt, distinct))
        widening.apply(rewrite)
