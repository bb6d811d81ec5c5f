"""prepare: from files to a corpus."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import pyarrow as pa

from rayem.core.table import to_table
from rayem.core.text import counted
from rayem.jobs.bulk.articles import ArticleJob, languages_of
from rayem.jobs.bulk.driver import run_shards
from rayem.jobs.bulk.log import Summary
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.text_reader import TextReader, absolute
from rayem.jobs.executor import Executor
from rayem.options import InputOptions, OutputOptions
from rayem.storage.corpus import shard_bytes
from rayem.storage.location import Location
from rayem.text.language import in_language
from rayem.text.preparer import Article, Preparer, check


@dataclass
class Preparing(ArticleJob):
    title = "Preparing"
    annotating: InputOptions  # the user's options, or those that a model makes of them

    @cached_property
    def _preparer(self) -> Preparer:
        named = self.reader.options.annotator
        return Preparer(self.annotating, gpu=self.device == "cuda", keep_syntax=not named)

    def preparer(self) -> Preparer:
        return self._preparer

    def check_annotator(self) -> None:
        check(self.annotating)

    def from_articles(self, articles: Sequence[Article], done: Done) -> pa.Table:
        prepared = self._preparer.prepare(articles)
        done.rejected += [asdict(prepared.rejected[k]) for k in sorted(prepared.rejected)]
        done.notes = prepared.notes
        done.provenance = prepared.provenance if prepared.documents else {}
        return self.from_corpus(to_table(list(prepared.documents.values())), done)

    def from_corpus(self, documents: pa.Table, done: Done) -> pa.Table:
        documents = in_language(documents, self.reader.options.lang)
        done.languages = languages_of(documents)
        return documents

    def written(self, summary: Summary) -> str:
        """No EDUs are counted, since whoever parses the corpus cuts them."""
        return counted(summary.documents, "document")

    def save(self, name: str, result: pa.Table, done: Done) -> None:
        [file] = self.results(name, done)
        self.write(file, shard_bytes(result), done)

    def results(self, name: str, done: Done) -> list[str]:
        return [f"shard-{name}.parquet"]


def preparing(
    out: Location, options: InputOptions, annotating: InputOptions | None = None
) -> Preparing:
    annotating = absolute(annotating or options)
    return Preparing(TextReader.of(options, out), annotating.model_dump(), annotating)


def prepare(
    job: Preparing, inputs: Sequence[str], writing: OutputOptions, executor: Executor
) -> Summary:
    return run_shards(job, "corpus", inputs, writing, executor)[0]
