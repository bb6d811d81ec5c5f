"""A shard's records: those of its small files, or of one part of a large file, or of its copy."""

import io
import json
import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, fields
from hashlib import sha256
from itertools import islice
from typing import Any, BinaryIO, NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.document import Record
from rayem.core.errors import FailedFile, Rejection, Skipped
from rayem.inputs.file import Item
from rayem.inputs.records import read_records
from rayem.inputs.table import document_id, format_of
from rayem.jobs.bulk.given_edus import index_edus
from rayem.jobs.bulk.listing import ChangedError, Input, InputFile
from rayem.jobs.bulk.shard import Shard
from rayem.options import InputOptions
from rayem.storage.location import Location, locate

READ_WHOLE = 4 << 20  # bytes; a smaller file takes one request
SURVEYED = 16 << 20  # bytes of a file, read to estimate its number of records
_MOSTLY_EMPTY = ("pending", "left_out")  # They are in a part's copy and digest only where set.
_NAMED = {"Skipped": Skipped, "FailedFile": FailedFile}  # format 1 had the other types, unnamed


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
class Reader:
    options: InputOptions
    out: Location
    edu_files: dict[str, InputFile]  # for --edus, by document id

    @classmethod
    def of(cls, options: InputOptions, out: Location) -> Self:
        return cls(absolute(options), out, index_edus(options))

    def items(self, shard: Shard) -> Iterator[tuple[Item, Input]]:
        """Each of the shard's items, with the input that it comes from."""
        for given in shard.inputs:
            try:
                found = self._part(shard) if shard.kind == "part" else self._whole(given.file)
            except FileNotFoundError:
                raise ChangedError.of(given.file) from None
            yield from ((item, given) for item in found)

    def drawn(self, file: InputFile, most: int) -> list[Drawn]:
        """Some of a file's records, at random from its beginning."""
        rows = length = 0
        parquet, rng = format_of(file.name, self.options) == "parquet", random.Random(0)
        items: list[Item] = []
        started, surveyed = time.process_time(), 1.0  # the share of the file that was read
        with locate(file.uri).open() as stream:
            for item in read_items(stream, file, self.options):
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

    def _whole(self, file: InputFile) -> list[Item]:
        if not file.stamp:
            return [FailedFile(document_id(file.name), file.source, "it is a link to nothing.")]
        location = locate(file.uri)
        with io.BytesIO(location.read()) if file.size < READ_WHOLE else location.open() as stream:
            return list(read_items(stream, file, self.options))

    def _part(self, shard: Shard) -> list[Item]:
        part, file = shard.part, shard.file
        if part is None or part.kind == "copy":
            data = read_copy(self.out, shard.name)
            items = decode(data)
        elif part.kind == "bytes":
            data = locate(file.uri).read_range(part.start, part.end)
            items = list(read_items(io.BytesIO(data), file, self.options, part.line))
        else:
            with locate(file.uri).open() as stream:
                rows = read_items(stream, file, self.options, part.start + 1)
                items = list(islice(rows, part.end - part.start))
            data = encode(items)
        if part and digest(data) != part.digest:
            raise ChangedError.of(file)
        return items


def _length(item: Item) -> int:
    return 1 + len(item.text) if isinstance(item, Record) else 1


def read_items(
    stream: BinaryIO, file: InputFile, options: InputOptions, first: int = 1
) -> Iterator[Item]:
    return read_records(stream, file.name, file.source, options, first)


def encode(items: list[Item]) -> bytes:
    return json.dumps([item and _row(item) for item in items]).encode()


def decode(data: bytes) -> list[Item]:
    return [row and _item(row) for row in json.loads(data)]


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def write_copy(out: Location, shard: str, data: bytes) -> None:
    (out / copy_name(shard)).write(pa.compress(data, "zstd", asbytes=True))


def read_copy(out: Location, shard: str) -> bytes:
    packed = pa.BufferReader((out / copy_name(shard)).read())
    return bytes(pa.CompressedInputStream(packed, "zstd").read())


def copy_name(shard: str) -> str:
    return f"_parts/{shard}.json.zst"


def _row(item: Record | Rejection | Skipped) -> dict[str, Any]:
    row = {field.name: getattr(item, field.name) for field in fields(item)}
    row = {name: value for name, value in row.items() if value or name not in _MOSTLY_EMPTY}
    return row | {"type": type(item).__name__} if type(item).__name__ in _NAMED else row


def _item(row: dict[str, Any]) -> Item:
    unnamed = Rejection if "reason" in row else Record
    return _NAMED.get(row.pop("type", ""), unnamed)(**row)
