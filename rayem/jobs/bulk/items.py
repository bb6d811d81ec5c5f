"""What a file yields for each record, and how a list of those is stored as a copy of a part."""

import json
from collections.abc import Iterator
from dataclasses import fields
from hashlib import sha256
from typing import Any, BinaryIO

import pyarrow as pa

from rayem.core.document import Record
from rayem.core.errors import FailedFile, Rejection, Skipped
from rayem.inputs.records import read_records, selected
from rayem.jobs.bulk.listing import InputFile
from rayem.options import InputOptions
from rayem.storage.location import Location

Item = Record | Rejection | Skipped | None  # None stands for a row that --where leaves out
_NAMED = {"Skipped": Skipped, "FailedFile": FailedFile}  # format 1 had the other types, unnamed


def read_items(
    stream: BinaryIO, file: InputFile, options: InputOptions, first: int = 1
) -> Iterator[Item]:
    for item in read_records(stream, file.name, file.source, options, first):
        yield item if not isinstance(item, Record) or selected(item, options) else None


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
    return row | {"type": type(item).__name__} if type(item).__name__ in _NAMED else row


def _item(row: dict[str, Any]) -> Item:
    unnamed = Rejection if "reason" in row else Record
    return _NAMED.get(row.pop("type", ""), unnamed)(**row)
