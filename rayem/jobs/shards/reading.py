"""A shard's records: read from its files, or from the parts that a large file was split into."""

import io
import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import BinaryIO, Self

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.core.options import InputOptions
from rayem.formats.names import document_id, format_of, holds_many
from rayem.inputs.records import read_edus, read_records, selected
from rayem.jobs.shards.listing import Input, InputFile, checksum, files_of
from rayem.jobs.shards.plan import TEXT_PER_BYTE, Shard
from rayem.storage.location import Location, locate

Item = Record | Rejection | None  # None: left out by --where
READ_WHOLE = 4 << 20  # bytes; a smaller file takes one request
SURVEYED = 16 << 20  # bytes of a file, read to estimate its number of records
MOST_RECORDS = 20_000  # a part


@dataclass(frozen=True)
class Reader:
    options: InputOptions
    out: Location
    edu_files: dict[str, InputFile]  # for --edus, by document id

    @classmethod
    def of(cls, options: InputOptions, out: Location) -> Self:
        """With the options' paths made absolute, as workers need them."""
        paths = {"edus": options.edus and locate(options.edus).uri}
        if options.annotator_model and os.path.isdir(options.annotator_model):
            paths["annotator_model"] = os.path.abspath(options.annotator_model)
        return cls(options.model_copy(update=paths), out, _index_edus(options))

    def items(self, shard: Shard) -> list[Item]:
        if shard.kind != "part":
            return [item for each in shard.inputs for item in self.stream(each)]
        packed = pa.BufferReader(self.part(shard.name).read())
        return [
            row and (Rejection if "reason" in row else Record)(**row)
            for row in json.loads(pa.CompressedInputStream(packed, "zstd").read())
        ]

    def part(self, name: str) -> Location:
        return self.out / f"_parts/{name}.json.zst"

    def split(self, shard: Shard, shard_bytes: int) -> None:
        """Cut a large file into parts in one streaming pass, and record how many there are."""
        file = shard.inputs[0].file
        part: list[Item] = []
        parts, load = 0, 0.0
        for item in self.stream(shard.inputs[0]):
            if load >= shard_bytes or len(part) == MOST_RECORDS:
                self._write_part(part_name(shard, parts), part)
                part, parts, load = [], parts + 1, 0.0
            part.append(item)
            load += (
                len(item.text) * TEXT_PER_BYTE.get(item.kind, 1) if isinstance(item, Record) else 0
            )
        self._write_part(part_name(shard, parts), part)
        record = {"parts": parts + 1, "checksums": {file.uri: checksum(file)}}
        (self.out / f"_split/{shard.name}.json").write_json(record)

    def head(self, given: Input, most: int) -> tuple[list[Item], float]:
        """A file's first records, and an estimate of their share of its text."""
        file, seen, rows = given.file, 0, 0
        items: list[Item] = []
        with locate(file.uri).open() as stream:
            for item in self._items(stream, given):
                items += [item] * (rows < most)
                rows, seen = rows + 1, stream.tell()
                if rows > most and (
                    seen > SURVEYED or format_of(file.name, self.options) == "parquet"
                ):
                    break
            else:
                return items, len(items) / max(rows, 1)
            if format_of(file.name, self.options) == "parquet":
                return items, most / pq.ParquetFile(stream).metadata.num_rows
        return items, most / rows * seen / file.size

    def stream(self, given: Input) -> Iterator[Item]:
        file = given.file
        try:
            location = locate(file.uri)
            stream = io.BytesIO(location.read()) if file.size < READ_WHOLE else location.open()
        except FileNotFoundError:
            yield Rejection(document_id(file.name), file.source, "the file is gone.")
            return
        with stream:
            yield from self._items(stream, given)

    def _items(self, stream: BinaryIO, given: Input) -> Iterator[Item]:
        for item in read_records(stream, given.file.name, given.file.source, self.options):
            if isinstance(item, Rejection):
                yield item
            else:
                yield self._with_edus(item, given) if selected(item, self.options) else None

    def _with_edus(self, record: Record, given: Input) -> Record | Rejection:
        options = self.options
        file = self.edu_files.get(record.id) if options.edus else given.edus
        if file is None and options.edus:
            return Rejection(record.id, record.source, f"{options.edus} has no EDUs for this id.")
        if file and (options.edus or not options.resegment):
            try:
                found = _edus_in(file, options)
            except BadDocumentError as error:
                return Rejection(record.id, record.source, str(error))
            record.edus = found.get(record.id) or next(iter(found.values()))
        return record

    def _write_part(self, name: str, items: list[Item]) -> None:
        data = json.dumps([item and asdict(item) for item in items]).encode()
        self.part(name).write(pa.compress(data, "zstd", asbytes=True))


def part_name(shard: Shard, number: int) -> str:
    return f"{shard.name}-{number:06}"


def _index_edus(options: InputOptions) -> dict[str, InputFile]:
    """The file that holds each document's EDUs. Of several, a tree's leaves come first."""
    if options.edus is None:
        return {}
    index = {}
    ranks = {"tree": 2, "edus": 1, "text": -1, "markdown": -1}
    for file in sorted(files_of(options.edus), key=lambda f: ranks.get(format_of(f.name), 0)):
        many = holds_many(file.name, InputOptions())
        for id in _edus_in(file, options) if many else [document_id(file.name)]:
            index[id] = file
    return index


@lru_cache(4)
def _edus_in(file: InputFile, options: InputOptions) -> dict[str, list[str]]:
    with locate(file.uri).open() as stream:
        return dict(read_edus(stream, file.name, file.source, options))
