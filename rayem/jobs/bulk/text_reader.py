"""The input of prepare and parse: files of documents in any input format, and corpora."""

import os
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, BinaryIO, NamedTuple, Self

import pyarrow.parquet as pq

from rayem.core.document import Record
from rayem.inputs import table
from rayem.inputs.file import Item
from rayem.inputs.records import read_records
from rayem.jobs.bulk.given_edus import index_edus
from rayem.jobs.bulk.listing import Input, InputFile, files_of, list_inputs
from rayem.jobs.bulk.reading import UNPACKING, Reader
from rayem.options import InputOptions
from rayem.storage.location import Location, locate

SURVEYED = 16 << 20  # bytes of a file, read to estimate its number of records
# Roughly how many bytes of plain text one byte of a file stands for.
TEXT_PER_BYTE = {"conllu": 1 / 8, "tok": 1 / 4, "tree": 1 / 3, "parquet": 2.0}
TEXT_PER_BYTE |= {"html": 1 / 8, "zip": 3.0}
_TEXT_PER_EDU = 64
_MOSTLY_EMPTY = ("pending", "left_out")  # They are in a part's copy and digest only where set.


def absolute(options: InputOptions) -> InputOptions:
    """The options with their paths made absolute, as workers need them."""
    paths = {"edus": options.edus and locate(options.edus).uri}
    if options.annotator_model and os.path.isdir(options.annotator_model):
        paths["annotator_model"] = os.path.abspath(options.annotator_model)
    return options.model_copy(update=paths)


class Drawn(NamedTuple):
    """A record of a sample, and the bytes of its file that it stands for."""

    item: Item
    by_count: float  # if all records were of one length
    by_length: float
    seconds: float  # that reading it took


@dataclass(frozen=True)
class TextReader(Reader[Record]):
    edu_files: dict[str, InputFile]  # for --edus, by document id

    @classmethod
    def of(cls, options: InputOptions, out: Location) -> Self:
        return cls(absolute(options), out, index_edus(options))

    def files(self, where: str) -> Iterator[InputFile]:
        return files_of(where, self.out)

    def inputs(self, named: Sequence[str], stdin: InputFile | None) -> Iterator[Input]:
        return list_inputs(named, self.out, stdin)

    def format_of(self, file: InputFile) -> str:
        return table.format_of(file.name, self.options)

    def holds_many(self, file: InputFile) -> bool:
        return not file.corpus and table.holds_many(file.name, self.options)

    def text_bytes(self, file: InputFile) -> float:
        if file.corpus:
            return file.size * _TEXT_PER_EDU
        packed = UNPACKING if table.unpacked(file.name)[1] else 1
        return file.size * packed * TEXT_PER_BYTE.get(self.format_of(file), 1)

    def read(self, stream: BinaryIO, file: InputFile, first: int = 1) -> Iterator[Item]:
        return read_records(stream, file.name, file.source, self.options, first)

    def length(self, document: Record) -> float:
        return len(document.text) * TEXT_PER_BYTE.get(document.kind, 1)

    def to_json(self, document: Record) -> dict[str, Any]:
        row = {field.name: getattr(document, field.name) for field in fields(document)}
        return {name: value for name, value in row.items() if value or name not in _MOSTLY_EMPTY}

    def from_json(self, row: dict[str, Any]) -> Record:
        return Record(**row)

    def drawn(self, file: InputFile, most: int) -> list[Drawn]:
        """Some of a file's records, at random from its beginning."""
        rows = length = 0
        parquet, rng = self.format_of(file) == "parquet", random.Random(0)
        items: list[Item] = []
        started, surveyed = time.process_time(), 1.0  # the share of the file that was read
        with locate(file.uri).open() as stream:
            for item in self.read(stream, file):
                rows, length = rows + 1, length + _length(item)
                if len(items) < most:
                    items.append(item)
                elif (slot := rng.randrange(rows)) < most:
                    items[slot] = item
                if parquet and rows > most:
                    surveyed = rows / pq.ParquetFile(stream).metadata.num_rows
                    break
                if rows > most and stream.tell() > SURVEYED:
                    surveyed = stream.tell() / file.size
                    break
        seconds, size = time.process_time() - started, surveyed * file.size
        shares = (_length(item) / length for item in items)
        return [
            Drawn(item, size / rows, size * share, seconds * share)
            for item, share in zip(items, shares, strict=True)
        ]


def _length(item: Item) -> int:
    return 1 + len(item.text) if isinstance(item, Record) else 1
