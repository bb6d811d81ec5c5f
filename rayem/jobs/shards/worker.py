"""A worker's part in prepare and parse: one shard. A result is written first, recorded last."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import blake2b, sha256
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from rayem.annotate.preparer import Preparer, Segmenter
from rayem.core.document import Document, Record
from rayem.core.errors import Rejection
from rayem.core.schemes import scheme_of
from rayem.core.table import to_table
from rayem.jobs.executor import Job
from rayem.jobs.shards.listing import Input, checksum
from rayem.jobs.shards.plan import Shard
from rayem.jobs.shards.reading import Item, Reader
from rayem.storage.arrays import save_arrays
from rayem.storage.corpus import CorpusShard
from rayem.storage.location import Location
from rayem.storage.output import fingerprint

KILLER = "it killed or stalled its worker every time, even by itself."


@dataclass
class Done:
    """The record of a finished shard, kept under `_done/`."""

    fingerprint: str = ""
    documents: int = 0
    edus: int = 0
    skipped: int = 0
    rejected: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0
    provenance: dict[str, str | None] = field(default_factory=dict)
    checksums: dict[str, str | None] = field(default_factory=dict)  # of the input files
    file: dict[str, Any] | None = None  # the result: its name, sha256 and stamp
    sources: list[tuple[str, str]] = field(default_factory=list)  # with a file each: id, source


class Choice(NamedTuple):
    """Positions in a shard: those that --sample or --dedupe skip, and those that kill workers."""

    skip: Collection[int] = ()
    killers: Collection[int] = ()


@dataclass
class ShardJob(Job, ABC):
    title: ClassVar[str]
    reader: Reader
    settings: dict[str, Any]  # all that decides the results

    @abstractmethod
    def convert(self, documents: pa.Table, done: Done) -> pa.Table:
        """The result for these documents. Any that it leaves out are added to `done.rejected`."""

    @abstractmethod
    def save(self, name: str, result: pa.Table, done: Done) -> None: ...

    def segmenter(self) -> Segmenter | None:
        return None

    def run(self, shard: Shard, choice: Choice) -> Done:
        started = time.perf_counter()
        done = Done(self.fingerprint(shard))
        result = self.convert(self._documents(shard, choice, done), done)
        if len(result):
            self.save(shard.name, result, done)
        _count(result, done)
        for file in (file for given in shard.inputs for file in given if file):
            if shard.kind == "files":
                with suppress(FileNotFoundError):
                    done.checksums[file.uri] = checksum(file)
        done.seconds = time.perf_counter() - started
        (self.reader.out / f"_done/{shard.name}.json").write_json(asdict(done))
        return done

    def probe(self, shard: Shard, skip: Collection[int], first: int, end: int, count: int) -> None:
        """Survive the documents from `first` to `end`, and write nothing."""
        choice = Choice({*skip, *range(first), *range(end, count)})
        self.convert(self._documents(shard, choice, Done()), Done())

    def try_sample(self, given: Input, most: int) -> tuple[Done, float]:
        """Work on a file's first records, and write nothing. Returns their share of the file."""
        done = Done()
        if given.file.corpus:
            documents, share = self._stored(Shard("", "corpus", [given])), 1.0
        else:
            items, share = self.reader.head(given, most)
            documents = self._prepare([*items], done)
        _count(self.convert(documents, done), done)
        return done, share

    def count(self, shard: Shard) -> int:
        return len(self._stored(shard) if shard.kind == "corpus" else self.reader.items(shard))

    def split(self, shard: Shard, shard_bytes: int) -> None:
        self.reader.split(shard, shard_bytes)

    def survey(self, shard: Shard) -> None:
        """Store, for each document, a hash of its text and its seeded place in a sample."""
        items = enumerate(self.reader.items(shard))
        keys = [(position, *self._keys(item)) for position, item in items if item]
        table = np.array(keys, np.int64).reshape(-1, 4)
        save_arrays(self.reader.out / f"_keys/{shard.name}.safetensors", {"keys": table}, None)

    def fingerprint(self, shard: Shard) -> str:
        return fingerprint([self.settings, shard])

    def write(self, file: Location, data: bytes, done: Done) -> None:
        """Write a shard's one result file, and note in its record how to know it again."""
        file.write(data)
        entry = file.stat()
        assert entry
        done.file = {"name": entry.name, "sha256": sha256(data).hexdigest(), "stamp": entry.stamp}

    @cached_property
    def _preparer(self) -> Preparer:
        return Preparer(self.reader.options, gpu=self.device == "cuda", segment=self.segmenter())

    def _stored(self, shard: Shard) -> pa.Table:
        files = (given.file for given in shard.inputs)
        return pa.concat_tables([CorpusShard(file.uri, file.stamp).read() for file in files])

    def _documents(self, shard: Shard, choice: Choice, done: Done) -> pa.Table:
        skip = set(choice.skip)
        if shard.kind == "corpus":
            table = self._stored(shard)
            for k in choice.killers:
                done.rejected.append(rejection(table, k, KILLER))
            gone = [*skip, *choice.killers]
            return table.take(np.delete(np.arange(len(table)), gone)) if gone else table

        items: list[Item | Document] = [
            None if k in skip else item for k, item in enumerate(self.reader.items(shard))
        ]
        for k in choice.killers:
            if killer := items[k]:
                items[k] = Rejection(killer.id, killer.source, KILLER)
        return self._prepare(items, done)

    def _prepare(self, items: list[Item | Document], done: Done) -> pa.Table:
        records = {k: item for k, item in enumerate(items) if isinstance(item, Record)}
        for k, prepared in zip(records, self._preparer(list(records.values())), strict=True):
            items[k] = prepared
        documents = [item for item in items if isinstance(item, Document)]
        done.skipped = sum(item is None for item in items)
        done.rejected = [asdict(item) for item in items if isinstance(item, Rejection)]
        done.notes = self._preparer.take_notes()
        if documents:
            scheme = scheme_of(set().union(*(document.relations for document in documents)))
            done.provenance = self._preparer.provenance | {"scheme": scheme}
        return to_table(documents)

    def _keys(self, item: Record | Rejection) -> tuple[int, int, int]:
        text = [item.title, item.text] if isinstance(item, Record) else [item.source]
        place = [
            self.reader.options.sample_seed,
            *(x.rpartition("/")[2] for x in (item.source, item.id)),
        ]
        digests = [
            blake2b(ascii(key).encode(), digest_size=16).digest() for key in (text, place + text)
        ]
        high, low, rank, _ = np.frombuffer(b"".join(digests), "<i8").tolist()
        return high, low, rank


def rejection(table: pa.Table, row: int, reason: str) -> dict[str, str]:
    return asdict(Rejection(table["id"][row].as_py(), table["source"][row].as_py(), reason))


def _count(result: pa.Table, done: Done) -> None:
    done.documents = len(result)
    done.edus = sum(
        chunk.offsets[-1].as_py() - chunk.offsets[0].as_py() for chunk in result["edus"].chunks
    )
