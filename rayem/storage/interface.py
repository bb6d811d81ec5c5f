"""What a disk and a bucket both provide. `location.locate` chooses between them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

from rayem.core.errors import RayemError


@dataclass(frozen=True, slots=True)
class Entry:
    """A file found by a listing."""

    uri: str
    name: str  # its path below the folder that was listed, with forward slashes
    size: int
    stamp: str  # changes whenever the content may have: a modification time, or an ETag


@dataclass(frozen=True)
class Location(ABC):
    """Make one with `locate`. A missing file raises `FileNotFoundError` on either kind."""

    uri: str

    def __truediv__(self, name: str) -> Self:
        return type(self)(f"{self.uri.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.uri

    @abstractmethod
    def open(self) -> BinaryIO:
        """A seekable stream of the file's bytes."""

    @abstractmethod
    def read(self) -> bytes: ...

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Replace the file in one step: a reader sees all of the old bytes or all of the new."""

    @abstractmethod
    def swap(self, expected: bytes | None, data: bytes) -> bool:
        """Write only if the file holds `expected` (None: does not exist), and say if it did."""

    @abstractmethod
    def delete(self) -> None:
        """Remove the file, if it is there."""

    @abstractmethod
    def stat(self) -> Entry | None:
        """The file, or None if this is a folder or nothing."""

    @abstractmethod
    def walk(self) -> Iterator[Entry]:
        """Every file below this folder, in the order of their names."""

    def exists(self) -> bool:
        return self.stat() is not None

    def clear(self) -> None:
        """Remove every file below this folder."""
        self.delete_all(entry.name for entry in self.walk())

    # A bucket can do each of the next four in fewer or smaller requests, and overrides them.

    def walk_without(self, folder: str) -> Iterator[Entry]:
        """As `walk`, but for the files in this folder below it."""
        return (entry for entry in self.walk() if not entry.name.startswith(f"{folder}/"))

    def delete_all(self, names: Iterable[str]) -> None:
        """Remove the files with these paths below this folder, if they are there."""
        for name in names:
            (self / name).delete()

    def read_range(self, start: int, end: int) -> bytes:
        """The bytes from `start` up to `end`, or up to the end of a shorter file."""
        with self.open() as stream:
            stream.seek(start)
            return stream.read(end - start)

    def write_stamped(self, data: bytes) -> str:
        """Write the file, and return the `Entry.stamp` that a listing now shows for it."""
        self.write(data)
        entry = self.stat()
        return entry.stamp if entry else ""

    def read_json(self) -> Any:
        try:
            return json.loads(self.read())
        except ValueError as error:
            raise RayemError(f"{self} is damaged: {error}") from None

    def write_json(self, value: Any) -> None:
        self.write(json.dumps(value, indent=1).encode() + b"\n")
