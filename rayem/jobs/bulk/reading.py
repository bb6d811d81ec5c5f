"""A shard's records: those of its small files, or of one part of a large file."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import pyarrow.parquet as pq

from rayem.core.errors import FailedFile
from rayem.inputs.table import document_id, format_of
from rayem.jobs.bulk.given_edus import index_edus
from rayem.jobs.bulk.items import Item, decode, digest, encode, read_copy, read_items
from rayem.jobs.bulk.listing import ChangedError, Input, InputFile
from rayem.jobs.bulk.shard import Shard
from rayem.options import InputOptions
from rayem.storage.location import Location, locate

READ_WHOLE = 4 << 20  # bytes; a smaller file takes one request
SURVEYED = 16 << 20  # bytes of a file, read to estimate its number of records


def absolute(options: InputOptions) -> InputOptions:
    """The options with their paths made absolute, as workers need them."""
    paths = {"edus": options.edus and locate(options.edus).uri}
    if options.annotator_model and os.path.isdir(options.annotator_model):
        paths["annotator_model"] = os.path.abspath(options.annotator_model)
    return options.model_copy(update=paths)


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

    def head(self, file: InputFile, most: int) -> tuple[list[Item], float]:
        """A file's first records, and an estimate of their share of its text."""
        seen, rows, parquet = 0, 0, format_of(file.name, self.options) == "parquet"
        items: list[Item] = []
        with locate(file.uri).open() as stream:
            for item in read_items(stream, file, self.options):
                items += [item] * (rows < most)
                rows, seen = rows + 1, stream.tell()
                if rows > most and (seen > SURVEYED or parquet):
                    break
            else:
                return items, len(items) / max(rows, 1)
            if parquet:
                return items, most / pq.ParquetFile(stream).metadata.num_rows
        return items, most / rows * seen / file.size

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
