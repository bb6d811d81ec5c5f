"""Cutting a large file into parts, a step at a time, on the worker that keeps the file open.

Plain JSONL and Parquet are read in place, so their parts are only ranges. Anything else can be read
only from its start, so its parts are copies, which are deleted as soon as the work on them is done.
"""

import io
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.errors import Rejection, Skipped
from rayem.inputs.table import unpacked
from rayem.jobs.bulk.listing import ChangedError, InputFile
from rayem.jobs.bulk.reading import Item, Reader, digest, write_copy
from rayem.jobs.bulk.shard import Part, Shard
from rayem.storage.location import locate

STEP_SECONDS = 1.0  # so that no step comes near --task-timeout
MOST_RECORDS = 20_000  # in a part
# A worker reads a row group from its start, so a file with larger ones is cheaper to copy.
GROUP_BYTES, GROUP_ROWS = 16 << 20, 50_000

# Each part with its content. None comes in between, so that the caller can look at the clock.
Parts = Iterator[tuple[Part, bytes] | None]


class Cutter:
    """The large files that one worker has open."""

    def __init__(self, reader: Reader[Any]) -> None:
        self._reader, self._out = reader, reader.out
        self._open: dict[tuple[str, Part | None], Parts] = {}  # by shard and last part

    def step(self, shard: Shard, after: Part | None, size: int, most_copies: int) -> list[Part]:
        """The next parts. There may be none yet, while a stream is read up to `after` again."""
        parts = self._open.pop((shard.name, after), None)
        parts = parts or cut_file(shard.file, self._reader, size, after)
        deadline, found, writes = time.monotonic() + STEP_SECONDS, [], []
        with ThreadPoolExecutor(8) as threads:
            for cut in parts:
                if cut:
                    found.append(after := cut[0])
                    if after.kind == "copy":
                        name = shard.piece(after.number).name
                        writes.append(threads.submit(write_copy, self._out, name, cut[1]))
                if len(writes) >= most_copies or time.monotonic() > deadline:
                    break
        for write in writes:
            write.result()
        if not (after and after.last):
            self._open[shard.name, after] = parts
        return found


def cut_file(file: InputFile, reader: Reader[Any], size: int, after: Part | None) -> Parts:
    try:
        stream = locate(file.uri).open()
    except FileNotFoundError:
        raise ChangedError.of(file) from None
    with stream:
        kind = after.kind if after else _choose(stream, file, reader)
        stream.seek(0)
        if kind == "bytes":
            yield from _cut_lines(stream, file, reader, size, after)
        else:
            yield from cut_records(stream, file, reader, size, after, kind)


def cut_records(
    stream: BinaryIO,
    file: InputFile,
    reader: Reader[Any],
    size: int,
    after: Part | None = None,
    kind: Literal["rows", "copy"] = "copy",
) -> Parts:
    number, start = (after.number + 1, after.next_start) if after else (0, 0)
    first = start if kind == "rows" else 0
    held: list[Item[Any]] = []
    load = 0.0

    def part(*, last: bool) -> tuple[Part, bytes]:
        data, end = reader.encode(held), start + len(held)
        return Part(number, kind, start, end, end, 0, 0, digest(data), file.stamp, last), data

    for position, item in enumerate(reader.read(stream, file, first + 1), first):
        if load >= size or len(held) == MOST_RECORDS:
            yield part(last=False)
            number, start, held, load = number + 1, position, [], 0.0
        else:
            yield None
        if position >= start:
            held.append(item)
            if not isinstance(item, Rejection | Skipped | None):
                load += reader.length(item)
    yield part(last=True)


def _cut_lines(
    stream: BinaryIO, file: InputFile, reader: Reader[Any], size: int, after: Part | None
) -> Parts:
    """Ranges of whole lines. Lines are counted, since a row's source names its line."""
    number, start, line = (
        (after.number + 1, after.next_start, after.next_line) if after else (0, 0, 1)
    )
    stream.seek(start)
    # In Latin-1 a character is a byte, and the text layer knows all three line ends.
    text = io.TextIOWrapper(stream, "latin-1", newline="")
    longest = 4 * (reader.options.max_document_bytes + 2)  # The reader refuses so long a line.
    last = False
    while not last:
        lines = rest = text.read(size - 1) + text.readline(longest)
        end = next_start = start + len(lines)
        breaks = lines.count("\n") + ("\r" in lines and lines.count("\r") - lines.count("\r\n"))
        while rest and rest[-1] not in "\r\n":
            rest = text.readline(1 << 20)
            next_start, breaks = next_start + len(rest), breaks + rest.endswith(("\r", "\n"))
            yield None
        data, last = lines.encode("latin-1"), next_start >= file.size or not rest
        where = start, end, next_start, line, line + breaks
        yield Part(number, "bytes", *where, digest(data), file.stamp, last), data
        number, start, line = number + 1, next_start, line + breaks


def _choose(
    stream: BinaryIO, file: InputFile, reader: Reader[Any]
) -> Literal["bytes", "rows", "copy"]:
    """A file that does not look like its name is copied, so that its reader sees all of it."""
    format = None if unpacked(file.name)[1] else reader.format_of(file)
    if format == "jsonl" and "\n".encode(reader.options.encoding) == b"\n":
        line = stream.readline(1 << 20).removeprefix(b"\xef\xbb\xbf").strip()
        if line.startswith(b"{") and line.endswith(b"}"):
            return "bytes"
    if format == "parquet":
        with suppress(pa.ArrowException, OSError):
            metadata = pq.read_metadata(stream)
            groups = map(metadata.row_group, range(metadata.num_row_groups))
            if all(g.total_byte_size <= GROUP_BYTES and g.num_rows <= GROUP_ROWS for g in groups):
                return "rows"
    return "copy"
