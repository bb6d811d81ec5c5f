"""parse: from files or a corpus to trees, in one pass over each shard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from rayem.core.errors import BadDocumentError, UsageError
from rayem.core.table import EDU_TYPE, to_batch
from rayem.formats.tree_table import to_trees, write_table
from rayem.formats.trees import PER_DOCUMENT, check_format, file_name, write_trees
from rayem.jobs.bulk.checks import has_raw_text
from rayem.jobs.bulk.driver import run_shards
from rayem.jobs.bulk.log import Summary
from rayem.jobs.bulk.reading import Reader
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.worker import ShardJob, rejection
from rayem.jobs.executor import Executor
from rayem.jobs.parser import TableParser
from rayem.options import InputOptions, OutputOptions
from rayem.storage.location import Location
from rayem.text.preparer import Segmenter


@dataclass
class Parsing(ShardJob):
    title = "Parsing"
    parser: TableParser
    format: str
    text: bool

    @cached_property
    def _parser(self) -> TableParser:
        return self.parser if self.device == "cpu" else replace(self.parser, device=self.device)

    def segmenter(self) -> Segmenter | None:
        return self._parser.segmenter

    def convert(self, documents: pa.Table, done: Done) -> pa.Table:
        batch, most = to_batch(documents), self.reader.options.max_chart_units
        wide = f"this model would need a chart of over {most:,} units. Raise --max-chart-units."
        refused = dict.fromkeys(self._parser.too_wide(batch, most).tolist(), wide)
        for row, id in enumerate(
            documents["id"].to_pylist() if self.format in PER_DOCUMENT else ()
        ):
            try:
                file_name(id, self.format)
            except BadDocumentError as error:
                refused[row] = str(error)
        if not refused:
            return self._parser(documents, batch)
        done.rejected += [rejection(documents, row, reason) for row, reason in refused.items()]
        return self._parser(documents.take(np.delete(np.arange(len(documents)), list(refused))))

    def save(self, name: str, result: pa.Table, done: Done) -> None:
        out = self.reader.out
        if self.format in PER_DOCUMENT:
            trees = list(to_trees(result))
            done.sources = [(tree.id, tree.source) for tree in trees]
            done.write(out, name)  # so that --overwrite knows these files, even after a kill
            for tree, file in zip(trees, self.results(name, done), strict=True):
                # Another document's tree is never replaced. The driver refuses the repeated id.
                (out / file).swap(None, write_trees([tree], self.format))
        else:
            data = write_table(result if self.text else _without_text(result), self.format)
            self.write(self.results(name, done)[0], data, done)

    def results(self, name: str, done: Done) -> list[str]:
        if self.format in PER_DOCUMENT:
            return [file_name(id, self.format) for id, _ in done.sources]
        return [f"trees-{name}.{self.format}"]

    def reads(self) -> list[str]:
        return [self.parser.name] if self.parser.stored else []


def parsing(
    inputs: Sequence[str],
    out: Location,
    parser: TableParser,
    format: str,
    text: bool,
    options: InputOptions,
) -> Parsing:
    check_format(format)
    if not text and format != "parquet":
        raise UsageError("--no-text is for --format parquet.")
    raw = parser.stored is not None and has_raw_text(inputs, options, out)
    reader = Reader.of(parser.defaults(options, raw=raw), out)
    settings = reader.options.model_dump() | {
        "model": parser.identity,
        "format": format,
        "text": text,
    }
    return Parsing(reader, settings, parser, format, text)


def parse(
    job: Parsing, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> Summary:
    summary, provenance = run_shards(job, "trees", inputs, writing, executor)
    job.parser.warn_if_foreign(provenance)
    return summary


def _without_text(trees: pa.Table) -> pa.Table:
    edus = trees["edus"].combine_chunks()
    _, *others = edus.values.flatten()
    bare = pa.StructArray.from_arrays(
        [pa.nulls(len(edus.values), pa.string()), *others], fields=list(EDU_TYPE)
    )
    column = pa.ListArray.from_arrays(edus.offsets, bare)
    return trees.set_column(trees.schema.get_field_index("edus"), "edus", column)
