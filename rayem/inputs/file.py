"""What every reader is given, and what it yields."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, Skipped
from rayem.inputs import streams
from rayem.inputs.markup import word_count
from rayem.inputs.table import document_id
from rayem.options import InputOptions

Item = Record | Rejection | Skipped | None  # None stands for a document that --where drops


@dataclass
class File:
    stream: Any  # binary and buffered, with any compression undone
    name: str  # decides the format and the id
    source: str  # the path to show
    options: InputOptions
    first: int = 1  # see `records.read_records`
    packed: bool = False  # it comes out of a compressed file or an archive
    depth: int = 0  # how many archives it is inside
    reopen: Callable[[], Any] | None = None  # gives a new `stream` from the start, unless piped
    seen: set[str] | None = None  # gathers the names of the columns that are met
    head: bytes = b""  # its first bytes, if they tell its format
    left_out: Counter[str] = field(default_factory=Counter)  # goes with the next record

    @property
    def id(self) -> str:
        return document_id(self.name)

    @cached_property
    def folder_columns(self) -> dict[str, str | None]:
        """The `key=value` folders of its path, as Hive and Spark write them."""
        folders = (folder.partition("=") for folder in self.source.split("/")[:-1])
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, equals, value in folders
            if key and equals
        }

    @cached_property
    def opening(self) -> str:
        return self.head.decode(self.options.encoding, "replace").lstrip("\ufeff \t\r\n")

    def saw(self, *columns: str) -> None:
        if self.seen is not None:
            self.seen.update(columns, self.folder_columns)

    def leave_out(self, rule: str, text: str) -> None:
        """Counts the words of a text that is in no document and in no column."""
        self.left_out[rule] += word_count(text)

    def text(self) -> str:
        return streams.read_text(self.stream, self.options)

    def lines(self) -> Iterator[str]:
        return streams.read_lines(self.stream, self.options, packed=self.packed)


def one_behind(items: Iterator[Item]) -> Iterator[Item]:
    """Each item waits for the next, so that the last one counts what is left out after it."""
    held: list[Item] = []
    try:
        for item in items:
            yield from held
            held = [item]
    except (*streams.DAMAGE, BadDocumentError):
        yield from held
        raise
    yield from held
