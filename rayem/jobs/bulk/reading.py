"""A shard's documents: those of its small files, or of one part of a large file, or of its copy."""

import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import islice
from typing import Any, BinaryIO, Generic, TypeAlias, TypeVar

import pyarrow as pa

from rayem.core.errors import FailedFile, Rejection, Skipped
from rayem.inputs.table import document_id
from rayem.jobs.bulk.listing import ChangedError, Input, InputFile
from rayem.jobs.bulk.shard import Shard
from rayem.options import InputOptions
from rayem.storage.location import Location, locate

READ_WHOLE = 4 << 20  # bytes; a smaller file takes one request
UNPACKING = 3  # Compressed text grows about so many times.

Document = TypeVar("Document")
Item: TypeAlias = Document | Rejection | Skipped | None  # None stands for one that is left out
# A copy names the type of these items, and tells the others by their keys.
_NAMED = {"Skipped": Skipped, "FailedFile": FailedFile}


@dataclass(frozen=True)
class Reader(ABC, Generic[Document]):
    """All that the engine knows of a job's input, which is text or else trees."""

    options: InputOptions
    out: Location

    @abstractmethod
    def files(self, where: str) -> Iterator[InputFile]:
        """The files that one input names, without those of the output."""

    @abstractmethod
    def inputs(self, named: Sequence[str], stdin: InputFile | None) -> Iterator[Input]:
        """The files of all the inputs, each once."""

    @abstractmethod
    def format_of(self, file: InputFile) -> str: ...

    @abstractmethod
    def holds_many(self, file: InputFile) -> bool:
        """Whether the file can be cut into parts, and can gain documents at its end."""

    @abstractmethod
    def text_bytes(self, file: InputFile) -> float:
        """An estimate of its text, from the file's size and name."""

    @abstractmethod
    def read(self, stream: BinaryIO, file: InputFile, first: int = 1) -> Iterator[Item[Document]]:
        """The file's items. `first` is the line that the stream begins with, or Parquet's row."""

    @abstractmethod
    def length(self, document: Document) -> float:
        """About how many bytes of text it has."""

    @abstractmethod
    def to_json(self, document: Document) -> dict[str, Any]:
        """The document as a part's copy holds it."""

    @abstractmethod
    def from_json(self, row: dict[str, Any]) -> Document: ...

    def is_large(self, file: InputFile, shard_bytes: int) -> bool:
        """A file that parse wrote is one of its shards, and is checked whole."""
        too_much = file.is_pipe or self.text_bytes(file) > shard_bytes
        return too_much and self.holds_many(file) and not (file.origin or file.sha256)

    def items(self, shard: Shard) -> Iterator[tuple[Item[Document], Input]]:
        """Each of the shard's items, with the input that it comes from."""
        for given in shard.inputs:
            try:
                found = self._part(shard) if shard.kind == "part" else self._whole(given.file)
            except FileNotFoundError:
                raise ChangedError.of(given.file) from None
            yield from ((item, given) for item in found)

    def encode(self, items: list[Item[Document]]) -> bytes:
        return json.dumps(list(map(self._row, items))).encode()

    def _whole(self, file: InputFile) -> list[Item[Document]]:
        if not file.stamp:
            return [FailedFile(document_id(file.name), file.source, "it is a link to nothing.")]
        location = locate(file.uri)
        with io.BytesIO(location.read()) if file.size < READ_WHOLE else location.open() as stream:
            return list(self.read(stream, file))

    def _part(self, shard: Shard) -> list[Item[Document]]:
        part, file = shard.part, shard.file
        if part is None or part.kind == "copy":
            data = read_copy(self.out, shard.name)
            items = list(map(self._item, json.loads(data)))
        elif part.kind == "bytes":
            data = locate(file.uri).read_range(part.start, part.end)
            items = list(self.read(io.BytesIO(data), file, part.line))
        else:
            with locate(file.uri).open() as stream:
                items = list(islice(self.read(stream, file, part.start + 1), part.end - part.start))
            data = self.encode(items)
        if part and digest(data) != part.digest:
            raise ChangedError.of(file)
        return items

    def _row(self, item: Item[Document]) -> dict[str, Any] | None:
        if not isinstance(item, Rejection | Skipped):
            return None if item is None else self.to_json(item)
        kind = type(item).__name__
        return asdict(item) | ({"type": kind} if kind in _NAMED else {})

    def _item(self, row: dict[str, Any] | None) -> Item[Document]:
        if row is None:
            return None
        if "type" in row:
            return _NAMED[row.pop("type")](**row)
        return Rejection(**row) if "reason" in row else self.from_json(row)


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def write_copy(out: Location, shard: str, data: bytes) -> None:
    (out / copy_name(shard)).write(pa.compress(data, "zstd", asbytes=True))


def read_copy(out: Location, shard: str) -> bytes:
    packed = pa.BufferReader((out / copy_name(shard)).read())
    return bytes(pa.CompressedInputStream(packed, "zstd").read())


def copy_name(shard: str) -> str:
    return f"_parts/{shard}.json.zst"
