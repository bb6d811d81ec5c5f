"""A worker's part in prepare and parse: one shard. A result is written first, recorded last."""

import os
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple

import pyarrow as pa

from rayem.core.document import Record
from rayem.core.errors import FailedFile, RayemError, Rejection, Skipped
from rayem.core.table import without_rows
from rayem.core.text import first_line
from rayem.jobs.bulk.cutting import Cutter
from rayem.jobs.bulk.given_edus import GivenEdus
from rayem.jobs.bulk.listing import ChangedError, Input, confirm
from rayem.jobs.bulk.reading import Item, Reader
from rayem.jobs.bulk.selection import save_keys
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stored import Done
from rayem.jobs.executor import KILLER, Job
from rayem.pipeline.articles import article_of
from rayem.storage.corpus import CorpusShard
from rayem.storage.output import FORMAT, fingerprint
from rayem.text.annotator import is_machine_fault
from rayem.text.preparer import Article, Preparer


class Choice(NamedTuple):
    """Positions in a shard: those that --sample or --dedupe skip, and those that kill workers."""

    skip: Collection[int] = ()
    killers: Collection[int] = ()

    @property
    def selection(self) -> str:
        return fingerprint(sorted(self.skip))


@dataclass
class ShardJob(Job, ABC):
    title: ClassVar[str]
    reader: Reader
    settings: dict[str, Any]  # all that decides the results
    stored_format: int = field(default=FORMAT, kw_only=True)  # that the output was begun in

    @abstractmethod
    def preparer(self) -> Preparer: ...

    @abstractmethod
    def check_annotator(self) -> None:
        """Fail now if what raw text needs cannot be had."""

    def fetch(self) -> None:
        """Download what the workers will need, or fail now."""

    @abstractmethod
    def from_articles(self, articles: Sequence[Article], done: Done) -> pa.Table:
        """The result for these articles. Any that it leaves out are added to `done.rejected`."""

    @abstractmethod
    def from_corpus(self, documents: pa.Table, done: Done) -> pa.Table:
        """The same for documents that are prepared already."""

    @abstractmethod
    def save(self, name: str, result: pa.Table, done: Done) -> None: ...

    @abstractmethod
    def results(self, name: str, done: Done) -> list[str]:
        """The files that `save` writes for the shard of this name."""

    def reads(self) -> list[str]:
        """The locations that the job reads beside those of its input options."""
        return []

    def memory(self) -> int:
        """The bytes that one worker needs for a large model, or else 0."""
        return 0

    def run(self, shard: Shard, choice: Choice) -> Done | RayemError:
        """A fault that may pass is returned, so that the driver can try the shard again later."""
        try:
            return self._run(shard, choice)
        except ChangedError as error:
            return error
        except Exception as error:
            if isinstance(error, OSError | RayemError) or not is_machine_fault(error):
                raise
            return RayemError(
                f"A worker's memory or GPU failed on {shard.file.source}: {first_line(error)}. "
                "Run the same command again with fewer workers, or with more memory."
            )

    def probe(self, positions: Sequence[int], shard: Shard, count: int) -> None:
        """Work on these of the shard's documents and write nothing, to see if they kill."""
        self._result(shard, Choice({*range(count)} - {*positions}), Done())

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

    def try_item(self, item: Item, given: Input) -> Article | Rejection | Skipped | None:
        """The article, if it can be made into a document."""
        [found] = self._articles(self._with_edus([(item, given)]))
        if isinstance(found, Article):
            return self.preparer().prepare([found]).rejected.get(0, found)
        return found

    def count(self, shard: Shard) -> int:
        return len(self._stored(shard) if shard.kind == "corpus" else [*self.reader.items(shard)])

    def cut(self, shard: Shard, after: Part | None, size: int, most_copies: int) -> list[Part]:
        return self._cutter.step(shard, after, size, most_copies)

    def open_files(self) -> tuple[str, list[tuple[str, Part | None]]]:
        return self._cutter.open_files()

    def survey(self, shard: Shard) -> None:
        found = self._articles(self._with_edus(self.reader.items(shard)))
        items = [each.record if isinstance(each, Article) else each for each in found]
        save_keys(self.reader.out, shard, items, self.reader.options.sample_seed)

    def fingerprint(self, shard: Shard) -> str:
        """A part is known by its content, so that it stays finished when its file is repaired."""
        return fingerprint([self.settings, shard.part.digest if shard.part else shard[:3]])

    def write(self, name: str, data: bytes, done: Done) -> None:
        """Write a shard's one result file, and note in its record how to know it again."""
        stamp = (self.reader.out / name).write_stamped(data)
        done.file = {"name": name, "sha256": sha256(data).hexdigest(), "stamp": stamp}

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.reader.options, self.reader.out)

    @cached_property
    def _given_edus(self) -> GivenEdus:
        return GivenEdus(self.reader.edu_files, self.reader.options)

    def _run(self, shard: Shard, choice: Choice) -> Done:
        out, started = self.reader.out, time.perf_counter()
        done = Done(part=shard.part and list(shard.part), selection=choice.selection)
        result = self._result(shard, choice, done)
        for file in (file for given in shard.inputs for file in given if file):
            if shard.kind == "files" and os.path.isabs(file.uri):  # the plan has an object's ETag
                done.checksums[file.uri] = confirm(
                    file, lambda: (Done.read(out, shard.name) or Done()).checksums
                )
        if len(result):
            self.save(shard.name, result, done)
        _count(result, done)
        done.fingerprint, done.seconds = self.fingerprint(shard), time.perf_counter() - started
        done.write(out, shard.name)
        return done

    def _stored(self, shard: Shard) -> pa.Table:
        files = (given.file for given in shard.inputs)
        return pa.concat_tables([CorpusShard(file.uri, file.stamp).read() for file in files])

    def _with_edus(self, items: Iterable[tuple[Item, Input]]) -> list[Item]:
        attach = self._given_edus.attach
        return [attach(x, given.edus) if isinstance(x, Record) else x for x, given in items]

    def _result(self, shard: Shard, choice: Choice, done: Done) -> pa.Table:
        if shard.kind != "corpus":
            return self._from_items(self._chosen(shard, choice), done)
        table = self._stored(shard)
        done.rejected += [rejection(table, k, KILLER) for k in choice.killers]
        return self.from_corpus(without_rows(table, {*choice.skip, *choice.killers}), done)

    def _chosen(self, shard: Shard, choice: Choice) -> list[Item]:
        items = self._with_edus(self.reader.items(shard))
        for k in choice.skip:
            items[k] = None
        for k in choice.killers:
            if isinstance(killer := items[k], Record):
                items[k] = Rejection(killer.id, killer.source, KILLER)
        return items

    def _articles(self, items: Sequence[Item]) -> list[Article | Rejection | Skipped | None]:
        return [article_of(x, self.reader.options) if isinstance(x, Record) else x for x in items]

    def _from_items(self, items: Sequence[Item], done: Done) -> pa.Table:
        found = self._articles(items)
        done.skipped_kinds = dict(Counter(x.kind for x in found if isinstance(x, Skipped)))
        done.skipped = found.count(None) + sum(done.skipped_kinds.values())
        done.rejected = [asdict(item) for item in found if type(item) is Rejection]
        done.failed = [asdict(item) for item in found if isinstance(item, FailedFile)]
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
    done.edus = sum(
        chunk.offsets[-1].as_py() - chunk.offsets[0].as_py() for chunk in result["edus"].chunks
    )
