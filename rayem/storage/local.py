"""Locations on a disk."""

import errno
import fcntl
import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

from rayem.storage.interface import Entry, Location


class LocalLocation(Location):
    @classmethod
    def at(cls, path: str) -> Self:
        """The path is made absolute, since a worker has another working directory."""
        return cls(os.path.abspath(os.path.expanduser(path)))

    def open(self) -> BinaryIO:
        return open(self.uri, "rb")

    def read(self) -> bytes:
        return Path(self.uri).read_bytes()

    def write(self, data: bytes) -> None:
        path = Path(self.uri)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{uuid.uuid4().hex}.draft")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())  # A power cut must not keep a record and lose its result.
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, self.uri) from None

    def swap(self, expected: bytes | None, data: bytes) -> bool:
        folder = Path(self.uri).parent
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / ".lock", "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if (self.read() if self.exists() else None) != expected:
                return False
            self.write(data)
            return True

    def delete(self) -> None:
        Path(self.uri).unlink(missing_ok=True)

    def delete_all(self, names: Iterable[str]) -> None:
        """Folders that become empty go too, as they do in a bucket."""
        folders: set[Path] = set()
        for name in names:
            (self / name).delete()
            folders.update(Path(name).parents[:-1])
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # it holds other files
                os.rmdir(self.uri / folder)

    def clear(self) -> None:
        if os.path.isdir(self.uri):
            shutil.rmtree(self.uri)

    def stat(self) -> Entry | None:
        try:
            found = os.stat(self.uri)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if stat.S_ISDIR(found.st_mode):
            return None
        return Entry(self.uri, os.path.basename(self.uri), found.st_size, str(found.st_mtime_ns))

    def walk(self) -> Iterator[Entry]:
        if os.path.isdir(self.uri):
            yield from _walk(self.uri, "", frozenset())


def _walk(folder: str, prefix: str, above: frozenset[str]) -> Iterator[Entry]:
    real = os.path.realpath(folder)
    if real in above:  # a link back to a folder that is being listed
        return
    with os.scandir(folder) as listing:
        names = sorted(item.name + "/" * _is_folder(item) for item in listing)
    for name in names:
        path = os.path.join(folder, name)
        try:
            if name.endswith("/"):
                yield from _walk(path, prefix + name, above | {real})
            elif stat.S_ISREG((found := os.stat(path)).st_mode):
                yield Entry(path, prefix + name, found.st_size, str(found.st_mtime_ns))
        except FileNotFoundError:
            if os.path.islink(path):  # a dangling link is listed, so that reading it is reported
                yield Entry(path, prefix + name, 0, "")
        except OSError as error:
            if error.errno != errno.ELOOP:  # a link to itself stands for no file
                raise


def _is_folder(item: os.DirEntry[str]) -> bool:
    return os.path.isdir(item.path) if item.is_symlink() else item.is_dir()
