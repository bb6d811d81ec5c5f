"""Standard input: stored whole if it is short or one document, and else cut as it arrives."""

import io
import queue
import sys
import threading
import uuid
from hashlib import sha256
from typing import Any, BinaryIO, cast

from rayem.inputs.table import format_of, holds_many
from rayem.jobs.bulk.cutting import cut_records
from rayem.jobs.bulk.listing import STDIN, InputFile
from rayem.jobs.bulk.reading import Reader, write_copy
from rayem.jobs.bulk.shard import Part, Shard
from rayem.storage.output import Output

NEED_SEEKING = ("parquet", "zip", "wacz")
READ_AHEAD = 16  # parts
WAIT = 0.05  # seconds


class StandardInput(io.RawIOBase):
    def __init__(self, reader: Reader[Any], size: int) -> None:
        """Reads the head, which is all of it unless it is over `size` and can be cut."""
        self._reader, self._size, options = reader, size, reader.options
        self._source = cast(io.BufferedReader, sys.stdin.buffer)
        self._parts: queue.Queue[tuple[Part, bytes] | Exception] = queue.Queue(READ_AHEAD)
        self._cutting = threading.Thread(target=self._cut, daemon=True)
        many = holds_many(STDIN, options) and format_of(STDIN, options) not in NEED_SEEKING
        self.head = bytearray()
        while (len(self.head) <= size or not many) and (data := self._source.read1(1 << 20)):
            self.head += data
        self.ended = len(self.head) <= size or not many

    def attach(self, output: Output) -> None:
        self._out = output.folder
        stored = self._out / "_stdin"
        long = not self.ended and not stored.exists()
        if long or output.manifest.get("stdin") == "streamed":
            output.save(stdin="streamed")
            self.file = InputFile(stored.uri, STDIN, "stdin", -1, uuid.uuid4().hex)
        else:
            data = bytes(self.head) + (b"" if self.ended else self._source.read())
            if not stored.exists():
                stored.write(data)
            self.file = InputFile(stored.uri, STDIN, "stdin", len(data), sha256(data).hexdigest())

    def step(self, shard: Shard, most: int, *, wait: bool) -> list[Part]:
        """The parts that have arrived, stored for the workers. It may wait a moment for one."""
        if self._cutting.ident is None:
            self._cutting.start()
        found: list[Part] = []
        while len(found) < most and not (found and found[-1].last):
            try:
                cut = self._parts.get(wait and not found, WAIT)
            except queue.Empty:
                break
            if isinstance(cut, Exception):
                raise cut
            write_copy(self._out, shard.piece(cut[0].number).name, cut[1])
            found.append(cut[0])
        return found

    def read(self, size: int = -1) -> bytes:
        if data := bytes(self.head[:size]):
            del self.head[:size]
            return data
        # Python cannot exit while a thread waits in the buffered stream, so this takes the raw one.
        return bytes(getattr(self._source, "raw", self._source).read(size))

    def _cut(self) -> None:
        """This has a thread, so that parts are worked on while the pipe's writer pauses."""
        try:
            stream = cast(BinaryIO, self)
            for cut in cut_records(stream, self.file, self._reader, self._size):
                if cut:
                    self._parts.put(cut)
        except Exception as error:
            self._parts.put(error)
