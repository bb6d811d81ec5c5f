"""The units of work of prepare and parse, and how files are grouped into them."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal, NamedTuple

from rayem.inputs.table import format_of, holds_many, unpacked
from rayem.jobs.bulk.listing import Input, InputFile
from rayem.options import InputOptions

MOST_FILES = 1000  # in a shard

# Roughly how many bytes of plain text one byte of a file stands for.
TEXT_PER_BYTE = {"conllu": 1 / 8, "tok": 1 / 4, "tree": 1 / 3, "parquet": 2.0}
TEXT_PER_BYTE |= {"html": 1 / 8, "zip": 3.0}
_UNPACKING = 3
_TEXT_PER_EDU = 64


class Part(NamedTuple):
    """A piece of a large file: a range of its bytes or rows, or a copy of some of its records."""

    number: int
    kind: Literal["bytes", "rows", "copy"]
    start: int  # counted in bytes, or else in records
    end: int
    next_start: int  # beyond `end` only after a line that is too long to be a document
    line: int  # for bytes, the number of the first line
    next_line: int
    digest: str  # of the content, by which a part is known again in a repaired file
    stamp: str  # of the file that it was cut from
    last: bool


class Shard(NamedTuple):
    """Several small files, a corpus's shards, one large file, or one part of a large file."""

    name: str
    kind: Literal["files", "corpus", "large", "part"]
    inputs: list[Input]
    part: Part | None = None  # format 1 did not describe its parts, which were all copies

    @property
    def file(self) -> InputFile:
        return self.inputs[0].file

    def piece(self, number: int, part: Part | None = None) -> "Shard":
        return Shard(f"{self.name}-{number:06}", "part", self.inputs, part)


def text_bytes(file: InputFile, options: InputOptions) -> float:
    """An estimate from the file's size and name."""
    if file.corpus:
        return file.size * _TEXT_PER_EDU
    packed = _UNPACKING if unpacked(file.name)[1] else 1
    return file.size * packed * TEXT_PER_BYTE.get(format_of(file.name, options), 1)


def is_large(file: InputFile, options: InputOptions, shard_bytes: int) -> bool:
    too_much = file.is_pipe or text_bytes(file, options) > shard_bytes
    return too_much and not file.corpus and holds_many(file.name, options)


def group(
    inputs: Iterable[Input], options: InputOptions, shard_bytes: int, first: int = 0
) -> Iterator[Shard]:
    names = (f"{number:06}" for number in count(first))
    small: list[Input] = []
    load = 0.0

    def gathered() -> Shard:
        return Shard(next(names), "corpus" if small[0].file.corpus else "files", small)

    for item in inputs:
        file, size = item.file, text_bytes(item.file, options)
        full = load + size > shard_bytes or len(small) == MOST_FILES or file.is_pipe
        if small and (full or file.corpus != small[0].file.corpus):
            yield gathered()
            small, load = [], 0.0
        if is_large(file, options, shard_bytes):
            yield Shard(next(names), "large", [item])
        else:
            small.append(item)
            load += size
    if small:
        yield gathered()
