"""parse: from files or a corpus to trees, in one pass over each shard."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import pyarrow as pa

from rayem.core.errors import BadDocumentError, UsageError
from rayem.core.table import EDU_TYPE, without_rows
from rayem.extract.missing import describe_missing
from rayem.formats.schemas import spelt
from rayem.formats.tree_table import to_trees, write_table
from rayem.formats.trees import PER_DOCUMENT, check_format, file_name, write_trees
from rayem.jobs.bulk.articles import ArticleJob, languages_of, rejection
from rayem.jobs.bulk.driver import run_shards
from rayem.jobs.bulk.listing import STDIN
from rayem.jobs.bulk.log import Summary
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.text_reader import TextReader
from rayem.jobs.executor import Executor
from rayem.models.registry import Model
from rayem.options import InputOptions, OutputOptions
from rayem.pipeline.annotation import options_for, warn_if_foreign
from rayem.pipeline.parsing import Pipeline, Trees
from rayem.pipeline.table import stored_columns, with_kept
from rayem.storage.corpus import open_corpus
from rayem.storage.location import Location, locate
from rayem.storage.output import Output
from rayem.text.preparer import Article, Preparer

log = logging.getLogger(__name__)


@dataclass
class Parsing(ArticleJob):
    title = "Parsing"
    model: Model | None
    format: str
    text: bool
    fields: Sequence[str] = ()  # If an output names its trees' fields, new trees get only those.

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self.model, self.reader.options, self.device)

    def preparer(self) -> Preparer:
        return self._pipeline.preparer()

    def check_annotator(self) -> None:
        Pipeline(self.model, self.reader.options).check_annotator()

    def fetch(self) -> None:
        if self.model:
            self.model.fetch()

    def memory(self) -> int:
        return self.model.memory if self.model else 0

    def is_quick(self) -> bool:
        by_rules = options_for(self.model, self.reader.options).annotator == "rules"
        return by_rules and not (self.model and self.model.is_slow)

    def from_articles(self, articles: Sequence[Article], done: Done) -> pa.Table:
        kept = [article.record.columns for article in articles]
        return self._rows(self._pipeline.parse(articles), kept, done)

    def from_corpus(self, documents: pa.Table, done: Done) -> pa.Table:
        return self._rows(self._pipeline.parse_prepared(documents), stored_columns(documents), done)

    def _rows(self, trees: Trees, kept: list[dict[str, Any]], done: Done) -> pa.Table:
        done.rejected += [asdict(trees.rejected[k]) for k in sorted(trees.rejected)]
        done.notes, done.provenance = trees.notes, trees.provenance
        table, nameless = trees.table, set()
        for row, id in enumerate(table["id"].to_pylist() if self.format in PER_DOCUMENT else ()):
            try:
                file_name(id, self.format)
            except BadDocumentError as error:
                done.rejected.append(rejection(table, row, str(error)))
                nameless.add(row)
        table = without_rows(table, nameless)
        done.languages = languages_of(table)
        done.without_relations = languages_of(table.filter(table["relations"].is_null()))
        if self.fields:
            table = table.select([f for f in self.fields if table[f].null_count < len(table)])
        return with_kept(
            table, [kept[k] for row, k in enumerate(trees.positions) if row not in nameless]
        )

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
            done.schema = spelt(result.schema) if self.format == "parquet" else None

    def results(self, name: str, done: Done) -> list[str]:
        if self.format in PER_DOCUMENT:
            return [file_name(id, self.format) for id, _ in done.sources]
        return [f"trees-{name}.{self.format}"]

    def continuing(self, output: Output) -> Self:
        return replace(super().continuing(output), fields=output.manifest.get("fields", ()))

    def reads(self) -> list[str]:
        return [self.model.folder] if self.model and self.model.folder else []


def parsing(
    out: Location, model: Model | None, format: str, text: bool, options: InputOptions
) -> Parsing:
    check_format(format)
    if not text and format != "parquet":
        raise UsageError("--no-text is for --format parquet.")
    reader = TextReader.of(options, out)
    own = {"model": model and model.identity, "format": format, "text": text}
    return Parsing(reader, reader.options.model_dump() | own, model, format, text)


def parse(
    job: Parsing, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> Summary:
    if job.reader.options.edus and all(x != STDIN and open_corpus(locate(x)) for x in inputs):
        raise UsageError("--edus works on files, and a corpus is already prepared.")
    summary, provenance = run_shards(job, "trees", inputs, writing, executor)
    warn_if_foreign(job.model, provenance)
    if job.model is None and any(summary.without_relations.values()):
        log.warning("%s", describe_missing(summary.without_relations))
    return summary


def _without_text(trees: pa.Table) -> pa.Table:
    edus = trees["edus"].combine_chunks()
    _, *others = edus.values.flatten()
    bare = pa.StructArray.from_arrays(
        [pa.nulls(len(edus.values), pa.string()), *others], fields=list(EDU_TYPE)
    )
    column = pa.ListArray.from_arrays(edus.offsets, bare)
    trees = trees.set_column(trees.schema.get_field_index("edus"), "edus", column)
    if (place := trees.schema.get_field_index("gaps")) < 0:
        return trees
    return trees.set_column(place, "gaps", pa.nulls(len(trees), trees["gaps"].type))
