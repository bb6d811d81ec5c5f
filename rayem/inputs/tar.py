"""tar archives, as a stream, so that they may be compressed or come through a pipe."""

import tarfile
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from rayem.core.errors import BadDocumentError
from rayem.inputs.archive import LINK, REPLACED, Member, read_members, unpacked_path
from rayem.inputs.file import File, Item
from rayem.inputs.streams import DAMAGE

_LONGEST_HEADER = 1 << 24  # bytes


def read(file: File) -> Iterator[Item]:
    return read_members(_members(file), file)


class _Header(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the archive's end, and says nothing."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":  # the block of zeros that ends an archive
                raise
            raise tarfile.ReadError(f"{error} at byte {archive.offset:,}") from None

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        if not self.isfile() and self.size > _LONGEST_HEADER:  # tarfile would read it whole
            raise tarfile.ReadError(f"a header of {self.size:,} bytes")
        return super()._proc_member(archive)  # type: ignore[misc]


def _members(file: File) -> Iterator[Member]:
    """`tar --append` and `--update` add a new version of a file, and leave the old one in place."""
    replaced: set[int] = set()
    if file.reopen:
        replaced = _replaced(file.reopen(), file.options.max_unpacked_bytes)
        file.stream = file.reopen()
    paths = array("q")  # hashes, since an archive may have millions of members
    for archive, member in _headers(file.stream):
        if member.offset in replaced:
            yield member.name, 0, REPLACED
        elif not member.isfile():
            yield member.name, 0, LINK
        else:
            paths.append(hash(unpacked_path(member.name)))
            yield member.name, member.size, partial(archive.extractfile, member)
    # The checksum of a compressed archive comes at its end.
    if file.stream.read(1 << 20).strip(b"\0"):
        raise tarfile.ReadError("there is more after its end, as when two archives are joined")
    if stale := len(paths) - len(np.unique(paths)):
        raise BadDocumentError(
            f"later members replace {stale:,} of the files that were read from it. "
            "Unpack the archive, and name that folder."
        )


def _replaced(stream: Any, limit: int) -> set[int]:
    """The offsets of the members that a later one replaces, within so many unpacked bytes."""
    latest: dict[str, int] = {}
    replaced = set()
    with suppress(*DAMAGE):  # The reading proper reports damage, after the members before it.
        for _, member in _headers(stream):
            if (path := unpacked_path(member.name)) in latest:
                replaced.add(latest[path])
            latest[path] = member.offset
            if member.offset_data + member.size > limit:
                break
    return replaced


def _headers(stream: Any) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    # `read1` gives tarfile all that comes before a break in the stream, and `read` would not.
    source: Any = SimpleNamespace(read=stream.read1)
    with tarfile.open(fileobj=source, mode="r|", tarinfo=_Header, encoding="utf-8") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            if not member.isdir():
                yield archive, member
