"""A file or folder, on a disk or in a bucket. All file access goes through here."""

from __future__ import annotations

import glob
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, BinaryIO, Self

from rayem.core.errors import RayemError, UsageError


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
        for entry in self.walk():
            (self / entry.name).delete()

    def read_json(self) -> Any:
        try:
            return json.loads(self.read())
        except ValueError as error:
            raise RayemError(f"{self} is damaged: {error}") from None

    def write_json(self, value: Any) -> None:
        self.write(json.dumps(value, indent=1).encode() + b"\n")


def locate(where: object) -> Location:
    """The location of a local path or an `s3://` URI."""
    uri = str(where)
    if uri.startswith("s3://"):
        from rayem.storage.s3 import S3Location

        return S3Location(uri.rstrip("/"))
    if re.match(r"\w{2,}://", uri):
        raise UsageError(f"{uri}: only local paths and s3:// URIs are supported.")
    from rayem.storage.local import LocalLocation

    return LocalLocation.at(uri)


def find(where: object) -> Iterator[Entry]:
    """The files that a file, folder or glob names.

    Below a folder, names that start with a dot or an underscore are bookkeeping, and left out.
    """
    location = locate(where)
    if entry := location.stat():
        yield entry
        return
    found = False
    for entry in location.walk():
        found = True
        if not _is_bookkeeping(entry.name):
            yield entry
    parts = location.uri.split("/")
    fixed = next((k for k, part in enumerate(parts) if glob.has_magic(part)), None)
    if not found and fixed is not None:
        for entry in locate("/".join(parts[:fixed]) or "/").walk():
            if not _is_bookkeeping(entry.name) and _matches(parts[fixed:], entry.name.split("/")):
                yield entry


def _is_bookkeeping(name: str) -> bool:
    return name.startswith((".", "_")) or "/." in name or "/_" in name


def _matches(pattern: list[str], parts: list[str]) -> bool:
    """Whether a glob names this path or a folder above it. Only `**` crosses folders."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(pattern[1:], parts[k:]) for k in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:])
