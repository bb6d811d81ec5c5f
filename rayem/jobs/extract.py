"""extract: from files of trees to rows, as a bulk job or straight to a stream."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from rayem.core.errors import RayemError, Rejection, UsageError
from rayem.core.text import counted
from rayem.core.tree import Tree
from rayem.extract.missing import describe_missing
from rayem.extract.rows import Extraction, Row
from rayem.formats.row_files import write_rows
from rayem.formats.schemas import spelt
from rayem.formats.tree_table import parquet
from rayem.jobs.bulk.driver import run_shards
from rayem.jobs.bulk.listing import Input
from rayem.jobs.bulk.log import Summary
from rayem.jobs.bulk.reading import Item
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.tree_reader import TreeReader
from rayem.jobs.bulk.worker import Choice, ShardJob, chosen, count_others
from rayem.jobs.executor import Executor
from rayem.options import InputOptions, OutputOptions
from rayem.storage.location import Location, locate
from rayem.storage.output import CLEARED, read_manifest
from rayem.storage.trees import TreeFile, no_trees

KIND = "extraction"

log = logging.getLogger(__name__)


class _File(NamedTuple):
    data: bytes
    schema: str | None = None  # of Parquet


@dataclass
class Extracting(ShardJob):
    title = "Extracting"
    reader: TreeReader
    wanted: Extraction
    format: str

    def result(self, shard: Shard, choice: Choice, done: Done) -> _File:
        items = chosen([item for item, _ in self.reader.items(shard)], choice)
        count_others(items, done)
        trees = [item for item in items if isinstance(item, Tree)]
        done.documents, done.edus = len(trees), sum(len(tree.edus) for tree in trees)
        done.languages = dict(Counter(tree.language for tree in trees if tree.language))
        lacking = filter(self.wanted.lacks_relations, trees)
        done.without_relations = dict(Counter(tree.language or "" for tree in lacking))
        if self.format == "parquet":
            table = self.wanted.table(trees)
            done.rows = len(table)
            return _File(parquet(table), spelt(table.schema))
        rows = (row for tree in trees for row in self.wanted.rows(tree))
        columns = self.wanted.columns(name for tree in trees for name in tree.columns)
        lines = list(write_rows(rows, columns, self.format))
        done.rows = len(lines) - (self.format == "csv")  # the header
        return _File(b"".join(lines))

    def try_item(self, item: Item[Tree], given: Input) -> Rejection | bool:
        if not isinstance(item, Tree):
            return item if isinstance(item, Rejection) else False
        if self.wanted.lacks_relations(item) and not self.reader.allow_incomplete:
            return Rejection(item.id, item.source, describe_missing({item.language or "": 1}))
        list(self.wanted.rows(item))
        return True

    def save(self, name: str, result: _File, done: Done) -> None:
        """A shard with no rows has a file too, so that the folder loads as a table."""
        self.write(self.results(name, done)[0], result.data, done)
        done.schema = result.schema

    def results(self, name: str, done: Done) -> list[str]:
        """Each name has the number of a shard, and that of its part."""
        return [f"part-{name if '-' in name else f'{name}-000000'}.{self.format}"]

    def is_quick(self) -> bool:
        return True

    def written(self, summary: Summary) -> str:
        return f"{counted(summary.rows, 'row')} of {counted(summary.documents, 'tree')}"

    def shortfall(self, summary: Summary) -> str | None:
        return _shortfall(summary.without_relations)


def extract(
    trees: Sequence[str],
    wanted: Extraction,
    out: Location,
    format: str,
    writing: OutputOptions,
    executor: Executor,
) -> Summary:
    """Brings the folder `out` up to date with the trees."""
    if (read_manifest(out) or {}).get("kind", KIND) not in (KIND, CLEARED):
        raise RayemError(f"{out} holds the output of another command. Choose another --out.")
    reader = _reader(trees, out, writing.allow_incomplete)
    job = Extracting(reader, wanted.model_dump() | {"format": format}, wanted, format)
    summary, _ = run_shards(job, KIND, trees, writing, executor)
    _explain_if_none(summary.rows, wanted)
    return summary


def print_rows(
    trees: Sequence[str], wanted: Extraction, sink: BinaryIO, format: str, allow_incomplete: bool
) -> None:
    if format == "parquet":
        raise UsageError("--format parquet needs --out.")
    reader, lacking, count = _reader(trees, locate("."), allow_incomplete), Counter[str](), 0

    def read() -> Iterator[Tree]:
        for file, _ in reader.inputs(trees, None):
            yield from TreeFile(file.uri, file.name, file.size, file.stamp, file.sha256).read()

    def rows() -> Iterator[Row]:
        nonlocal count
        for tree in read():
            lacking[tree.language or ""] += wanted.lacks_relations(tree)
            for row in wanted.rows(tree):
                count += 1
                yield row

    columns = wanted.columns(name for tree in read() for name in tree.columns)
    sink.writelines(write_rows(rows(), columns, format))
    sink.flush()
    if not lacking:
        raise no_trees(trees[0])
    if (told := _shortfall(lacking)) and not allow_incomplete:
        raise RayemError(told)
    _explain_if_none(count, wanted)


def _reader(trees: Sequence[str], out: Location, allow_incomplete: bool) -> TreeReader:
    reader = TreeReader(InputOptions(), out, allow_incomplete)
    for where in trees:
        if next(reader.files(where), None) is None:
            raise no_trees(where)
    return reader


def _shortfall(lacking: dict[str, int]) -> str | None:
    if not any(lacking.values()):
        return None
    return f"{describe_missing(lacking)} To accept the gap, give --allow-incomplete."


def _explain_if_none(rows: int, wanted: Extraction) -> None:
    if not rows and wanted.relation:
        log.warning("No relation matches. Check the spelling of --relation.")
