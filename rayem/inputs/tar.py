"""tar archives, in one pass, so that they may be compressed or come through a pipe."""

import tarfile
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from rayem.inputs.archive import Member, read_members
from rayem.inputs.file import File, Item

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
    # `read1` gives tarfile all that comes before a break in the stream, and `read` would not.
    stream: Any = SimpleNamespace(read=file.stream.read1)
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Header, encoding="utf-8") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            if not member.isdir():
                opener = partial(archive.extractfile, member) if member.isfile() else None
                yield member.name, member.size, opener
    # The checksum of a compressed archive comes at its end.
    if file.stream.read(1 << 20).strip(b"\0"):
        raise tarfile.ReadError("there is more after its end, as when two archives are joined")
