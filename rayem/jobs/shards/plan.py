"""Which files make up which shard. A shard is fixed when it is planned, and new files get new ones.

The plan is stored under `_plan/` in pages, so that it is never held whole.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import count, islice
from typing import Any, Literal, NamedTuple

from rayem.core.errors import RayemError
from rayem.core.options import InputOptions
from rayem.formats.names import format_of, holds_many, unpacked
from rayem.jobs.shards.listing import Input, InputFile, checksum
from rayem.storage.location import Location
from rayem.storage.output import START_OVER

MOST_FILES = 1000  # a shard
PAGE_SHARDS = 50

# Roughly how many bytes of plain text one byte of a file stands for.
TEXT_PER_BYTE = {"conllu": 1 / 8, "tok": 1 / 4, "tree": 1 / 3, "parquet": 2.0}
_UNPACKING = 3
_TEXT_PER_EDU = 64


class Shard(NamedTuple):
    """files: small files. large: one file, to be split into parts. corpus: a corpus's shards."""

    name: str
    kind: Literal["files", "large", "part", "corpus"]
    inputs: list[Input]


def weight(name: str, size: int, options: InputOptions) -> float:
    packed = _UNPACKING if unpacked(name)[1] else 1
    return size * packed * TEXT_PER_BYTE.get(format_of(name, options), 1)


def group(
    inputs: Iterable[Input], options: InputOptions, shard_bytes: int, first: int = 0
) -> Iterator[Shard]:
    names = (f"{number:06}" for number in count(first))
    small: list[Input] = []
    load = 0.0

    def gathered() -> Shard:
        return Shard(next(names), "corpus" if small[0].file.corpus else "files", small)

    for item in inputs:
        file = item.file
        size = file.size * _TEXT_PER_EDU if file.corpus else weight(file.name, file.size, options)
        large = size > shard_bytes and not file.corpus and holds_many(file.name, options)
        full = load + size > shard_bytes or len(small) == MOST_FILES
        if small and (full or file.corpus != small[0].file.corpus):
            yield gathered()
            small, load = [], 0.0
        if large:
            yield Shard(next(names), "large", [item])
        else:
            small.append(item)
            load += size
    if small:
        yield gathered()


class Plan:
    def __init__(self, out: Location) -> None:
        self._out, self._pages = out, out / "_plan"

    def __iter__(self) -> Iterator[Shard]:
        for page in self._pages.walk():
            if not page.name.startswith("."):
                for name, kind, inputs in (self._pages / page.name).read_json():
                    yield Shard(name, kind, [_input(*item) for item in inputs])

    def extend(self, inputs: Iterable[Input], options: InputOptions, shard_bytes: int) -> int:
        """Plan the inputs that are new, and count them. One that has changed is refused."""
        with closing(sqlite3.connect("")) as index:
            index.execute("create table known (uri primary key, shard, input)")
            index.execute("create table new (input)")
            planned = 0
            for shard in self:
                planned += 1
                rows = [(os.fsencode(i.file.uri), shard.name, json.dumps(i)) for i in shard.inputs]
                index.executemany("insert into known values (?, ?, ?)", rows)
            added = 0
            for item in inputs:
                query = "select shard, input from known where uri = ?"
                if row := index.execute(query, [os.fsencode(item.file.uri)]).fetchone():
                    self._check_same(row[0], _input(*json.loads(row[1])), item)
                else:
                    index.execute("insert into new values (?)", [json.dumps(item)])
                    added += 1
            new = (_input(*json.loads(row[0])) for row in index.execute("select input from new"))
            shards = group(new, options, shard_bytes, planned)
            while page := list(islice(shards, PAGE_SHARDS)):
                (self._pages / f"{int(page[0].name):09}.json").write(json.dumps(page).encode())
            return added

    def _check_same(self, shard: str, old: Input, new: Input) -> None:
        for before, now in zip(old, new, strict=True):
            if before and now and (before.size, before.stamp) == (now.size, now.stamp):
                continue
            if file := now or before:
                recorded = self._checksums(shard).get(file.uri) if before and now else None
                if recorded is None or recorded != checksum(file):
                    raise changed(file, self._out)

    def _checksums(self, shard: str) -> Any:
        for record in (self._out / f"_done/{shard}.json", self._out / f"_split/{shard}.json"):
            if record.exists():
                return record.read_json()["checksums"]
        return {}


def changed(file: InputFile, out: Location) -> RayemError:
    return RayemError(f"{file.source} has changed since {out} was begun. {START_OVER}")


def _input(file: list[Any], edus: list[Any] | None) -> Input:
    return Input(InputFile(*file), InputFile(*edus) if edus else None)
