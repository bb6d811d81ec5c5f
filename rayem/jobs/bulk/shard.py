"""The units of work of a bulk job."""

from typing import Any, Literal, NamedTuple

from rayem.jobs.bulk.listing import Input, InputFile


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
    part: Part | None = None  # A part without it is a copy that has been made already.

    @property
    def file(self) -> InputFile:
        return self.inputs[0].file

    @property
    def identity(self) -> Any:
        """What decides its result. A part is known by its content, so that it outlasts a repair."""
        if self.part:
            return self.part.digest
        files = [[file and file.identity for file in given] for given in self.inputs]
        return self.name, self.kind, files

    def piece(self, number: int, part: Part | None = None) -> "Shard":
        return Shard(f"{self.name}-{number:06}", "part", self.inputs, part)
