"""WACZ, the zip file that a browser's web archive is saved as. Only its WARC files hold pages."""

from collections.abc import Iterator

from rayem.inputs import zip
from rayem.inputs.archive import read_members
from rayem.inputs.file import File, Item
from rayem.inputs.table import format_of


def read(file: File) -> Iterator[Item]:
    crawls = (member for member in zip.members(file) if format_of(member[0]) in ("warc", "wacz"))
    return read_members(crawls, file)
