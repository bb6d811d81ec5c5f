"""Finding files and folders, on a disk or in a bucket. All file access goes through here."""

import glob
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from rayem.core.errors import UsageError
from rayem.storage.interface import Entry, Location
from rayem.storage.local import LocalLocation

__all__ = ["Entry", "Location", "find", "locate"]


def locate(where: object) -> Location:
    """The location of a local path or an `s3://` URI."""
    uri = str(where)
    if uri.startswith("s3://"):
        from rayem.storage.s3 import S3Location  # importing boto3 is slow

        return S3Location(uri.rstrip("/"))
    if re.match(r"\w{2,}://", uri):
        raise UsageError(f"{uri}: only local paths and s3:// URIs are supported.")
    return LocalLocation.at(uri)


def find(where: object, hidden: Callable[[Entry], None] | None = None) -> Iterator[Entry]:
    """The files that a file, folder or glob names.

    Below a folder, names that start with a dot or an underscore are bookkeeping. They are left out,
    and `hidden` is called with each.
    """
    location = locate(where)
    if entry := location.stat():
        yield entry
        return
    for entry in _below(location):
        if not _is_bookkeeping(entry.name):
            yield entry
        elif hidden:
            hidden(entry)


def _below(location: Location) -> Iterator[Entry]:
    """The files of a folder. If it has none, its name is taken as a glob."""
    found = False
    for entry in location.walk():
        found = True
        yield entry
    parts = location.uri.split("/")
    fixed = next((k for k, part in enumerate(parts) if glob.has_magic(part)), None)
    if not found and fixed is not None:
        for entry in locate("/".join(parts[:fixed]) or "/").walk():
            if _matches(parts[fixed:], entry.name.split("/")):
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
