"""One Markdown text. Its marks are read later, with the rest of its layout."""

from collections.abc import Iterator

from rayem.core.document import Record
from rayem.inputs.file import File, Item


def read(file: File) -> Iterator[Item]:
    yield Record(file.id, file.source, file.text(), "markdown")
