"""What prepare and parse share: from a shard's records, or a corpus's rows, to one table."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import pyarrow as pa

from rayem.core.document import Record
from rayem.core.errors import Rejection, Skipped
from rayem.core.table import without_rows
from rayem.inputs.file import Item
from rayem.jobs.bulk import checks
from rayem.jobs.bulk.given_edus import GivenEdus
from rayem.jobs.bulk.listing import Input, InputFile
from rayem.jobs.bulk.selection import save_keys
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.text_reader import TextReader
from rayem.jobs.bulk.worker import Choice, ShardJob, chosen, count_others
from rayem.jobs.executor import KILLER
from rayem.pipeline.articles import article_of
from rayem.storage.corpus import CorpusShard
from rayem.text.preparer import Article, Preparer, needs_annotator


@dataclass
class ArticleJob(ShardJob):
    reader: TextReader

    @abstractmethod
    def preparer(self) -> Preparer: ...

    @abstractmethod
    def check_annotator(self) -> None:
        """Fail now if what raw text needs cannot be had."""

    @abstractmethod
    def from_articles(self, articles: Sequence[Article], done: Done) -> pa.Table:
        """The result for these articles. Any that it leaves out are added to `done.rejected`."""

    @abstractmethod
    def from_corpus(self, documents: pa.Table, done: Done) -> pa.Table:
        """The same for documents that are prepared already."""

    def check_input(self) -> None:
        checks.check_edu_files(self.reader.out, self.reader.edu_files.values())

    def get_ready(self, files: Iterable[InputFile]) -> None:
        if any(not f.corpus and needs_annotator(f.name, self.reader.options) for f in files):
            self.check_annotator()
        self.fetch()

    def result(self, shard: Shard, choice: Choice, done: Done) -> pa.Table:
        if shard.kind == "corpus":
            table = self._stored(shard)
            done.rejected += [rejection(table, k, KILLER) for k in choice.killers]
            result = self.from_corpus(without_rows(table, {*choice.skip, *choice.killers}), done)
        else:
            items = chosen(self._with_edus(self.reader.items(shard)), choice)
            result = self._from_items(items, done)
        _count(result, done)
        return result

    def try_items(self, items: Sequence[tuple[Item, Input]]) -> tuple[pa.Table, Done]:
        """Their result and its counts. Nothing is written."""
        result = self._from_items(self._with_edus(items), done := Done())
        _count(result, done)
        return result, done

    def try_corpus(self, given: Input, most: int) -> tuple[pa.Table, Done, float]:
        """The same for the first documents of a corpus's shard, with their share of it."""
        stored = self._stored(Shard("", "corpus", [given]))
        result = self.from_corpus(stored.slice(0, most), done := Done())
        _count(result, done)
        return result, done, min(most / len(stored), 1)

    def try_item(self, item: Item, given: Input) -> Rejection | bool:
        [found] = self._articles(self._with_edus([(item, given)]))
        if isinstance(found, Article):
            return self.preparer().prepare([found]).rejected.get(0, True)
        return found if isinstance(found, Rejection) else False

    def count(self, shard: Shard) -> int:
        return len(self._stored(shard)) if shard.kind == "corpus" else super().count(shard)

    def survey(self, shard: Shard) -> None:
        found = self._articles(self._with_edus(self.reader.items(shard)))
        items = [each.record if isinstance(each, Article) else each for each in found]
        save_keys(self.reader.out, shard, items, self.reader.options.sample_seed)

    @cached_property
    def _given_edus(self) -> GivenEdus:
        return GivenEdus(self.reader.edu_files, self.reader.options)

    def _stored(self, shard: Shard) -> pa.Table:
        files = (given.file for given in shard.inputs)
        return pa.concat_tables([CorpusShard(file.uri, file.stamp).read() for file in files])

    def _with_edus(self, items: Iterable[tuple[Item, Input]]) -> list[Item]:
        attach = self._given_edus.attach
        return [attach(x, given.edus) if isinstance(x, Record) else x for x, given in items]

    def _articles(self, items: Sequence[Item]) -> list[Article | Rejection | Skipped | None]:
        return [article_of(x, self.reader.options) if isinstance(x, Record) else x for x in items]

    def _from_items(self, items: Sequence[Item], done: Done) -> pa.Table:
        found = self._articles(items)
        count_others(found, done)
        articles = [item for item in found if isinstance(item, Article)]
        left_out = (Counter(x.record.left_out) for x in articles if x.record.left_out)
        done.left_out = dict(sum(left_out, Counter()))
        return self.from_articles(articles, done)


def rejection(table: pa.Table, row: int, reason: str) -> dict[str, str]:
    return asdict(Rejection(table["id"][row].as_py(), table["source"][row].as_py(), reason))


def languages_of(table: pa.Table) -> dict[str, int]:
    return dict(Counter(language or "" for language in table["language"].to_pylist()))


def _count(result: pa.Table, done: Done) -> None:
    done.documents = len(result)
    edus = result["edu_tokens" if "edu_tokens" in result.column_names else "edus"]
    done.edus = sum(chunk.offsets[-1].as_py() - chunk.offsets[0].as_py() for chunk in edus.chunks)
