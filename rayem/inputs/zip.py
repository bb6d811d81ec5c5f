"""zip archives, read in place. Of a browser's web archive, WACZ, only the WARC files are read."""

import stat
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from rayem.core.errors import BadDocumentError
from rayem.inputs.archive import LINK, REPLACED, Member, read_members, unpacked_path
from rayem.inputs.file import File, Item
from rayem.inputs.streams import seekable
from rayem.inputs.table import format_of

_ENCRYPTED, _UTF_8 = 1, 1 << 11  # bits of a member's flags


def read(file: File) -> Iterator[Item]:
    found = _members(file)
    if format_of(file.name, file.options) == "wacz":
        found = (member for member in found if format_of(member[0]) in ("warc", "wacz"))
    return read_members(found, file)


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then takes them for DOS's."""
    with suppress(UnicodeError):
        if not member.flag_bits & _UTF_8:
            return member.filename.encode("cp437").decode()
    return member.filename


def _members(file: File) -> Iterator[Member]:
    stream = seekable(file.stream, file.options)
    with zipfile.ZipFile(stream) as archive:
        latest = {unpacked_path(_name(member)): member for member in archive.infolist()}
        for member in archive.infolist():
            if member.flag_bits & _ENCRYPTED:
                raise BadDocumentError("the archive has a password. Unpack it first.")
            if (name := _name(member)).endswith(("/", "\\")):
                continue
            if latest[unpacked_path(name)] is not member:
                yield name, 0, REPLACED
            elif stat.S_ISLNK(member.external_attr >> 16):
                yield name, 0, LINK
            else:
                yield name, member.file_size, partial(archive.open, member)
        # zipfile does not notice when damage hides the rest of the list of members.
        promised = zipfile._EndRecData(stream)[zipfile._ECD_ENTRIES_TOTAL]  # type: ignore[attr-defined]
        if len(archive.infolist()) < promised:
            raise zipfile.BadZipFile(f"it lists fewer than its {promised:,} files")
