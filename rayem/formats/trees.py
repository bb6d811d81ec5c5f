"""The tree formats by name, and the names of their files."""

import io
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import BinaryIO
from urllib.parse import unquote

from rayem.core.errors import BadDocumentError, RayemError, UsageError
from rayem.core.text import UNSAFE, printable
from rayem.core.tree import Tree
from rayem.formats import names
from rayem.formats.branches import MalformedError

# Each has `read(stream, id, source)` and `write(tree)`, and is imported when it is first used.
_MODULES = {
    "jsonl": "tree_json",
    "parquet": "tree_table",
    "brackets": "brackets",
    "dis": "dis",
    "rs3": "rs3",
    "rsd": "rsd",
}
FORMATS = tuple(_MODULES)
PER_DOCUMENT = ("dis", "rs3", "rsd")
SUFFIXES = {name: name for name in FORMATS} | {"rs4": "rs3"}

MAX_UNPACKED = 1 << 28  # bytes of a compressed file, which is read whole
MAX_PART, MAX_PATH = 200, 800  # bytes; disks allow 255 a name, and S3 1,024 a key

_KNOWN = "|".join([*SUFFIXES, *(suffix[1:] for suffix in (*names.FORMATS, *names.COMPRESSIONS))])
_RESERVED = re.compile(
    rf"[%\\{UNSAFE}]|(?<![^/])[._/]|/\Z|\.(?=(?:{_KNOWN})(?:/|\Z))", re.IGNORECASE
)


def format_of(name: str) -> str | None:
    """The format that a file's name stands for."""
    _, dot, suffix = names.unpacked(name)[0].rpartition(".")
    return SUFFIXES.get(suffix.lower()) if dot else None


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")


def read_trees(stream: BinaryIO, name: str, source: str, first: int = 1) -> Iterator[Tree]:
    """The trees of a file. `name` is its path below the input folder, and `source` all of it.

    `first` serves jobs that read a large file in parts. A JSONL stream is then a piece that begins
    with this line, and a Parquet file is read from this row on.
    """
    format = format_of(name)
    if format is None:
        known = ", ".join(f".{suffix}" for suffix in SUFFIXES)
        raise RayemError(f"{printable(source)}: the name of a tree file ends in one of {known}.")
    name, source = (text.encode(errors="backslashreplace").decode() for text in (name, source))
    name, compression = names.unpacked(name)
    try:
        if compression:
            stream = _unpacked(stream, compression)
        module = import_module(f"rayem.formats.{_MODULES[format]}")
        yield from module.read(stream, _id_of(name), source, *[first] * (first > 1))
    except MalformedError as error:
        where = f"{source}:{error.line}" if error.line else source
        raise BadDocumentError(printable(f"{where}: cannot read a tree: {error}.")) from None


def write_trees(trees: Iterable[Tree], format: str) -> bytes:
    """The trees one after another. A file of a `PER_DOCUMENT` format takes only one."""
    check_format(format)
    module = import_module(f"rayem.formats.{_MODULES[format]}")
    if format == "parquet":
        return bytes(module.parquet(module.from_trees(trees)))
    return "".join(map(module.write, trees)).encode()


def file_name(id: str, format: str) -> str:
    """The relative path of this id's file. It is unique, safe, and reads back as the same id."""
    name = f"{_stem(id)}.{format}"
    if len(name.encode()) > MAX_PATH:
        raise BadDocumentError(
            f"The id {id[:40]!r}... is too long to name a file (over {MAX_PATH} bytes). "
            "Use shorter ids, or --format jsonl."
        )
    return name


def _stem(id: str) -> str:
    """Percent-encodes as little as is safe. A bare % ends a part that is too long, or is empty."""
    encoded = _RESERVED.sub(lambda found: "".join(f"%{b:02X}" for b in found[0].encode()), id)
    pieces, size = [], 0
    for character in encoded:
        size = 0 if character == "/" else size + len(character.encode())
        if size > MAX_PART:
            pieces.append("%/+")  # the + keeps a dot or an underscore from leading the next name
            size = len(character.encode()) + 1
        pieces.append(character)
    return "".join(pieces) or "%"


def _id_of(name: str) -> str:
    stem = name.rpartition(".")[0]
    id = "" if stem == "%" else unquote(stem.replace("%/+", ""))
    return id if _stem(id) == stem else names.document_id(stem)  # or someone else named this file


def _unpacked(stream: BinaryIO, compression: str) -> BinaryIO:
    import pyarrow as pa

    try:
        data = pa.input_stream(stream, compression).read(MAX_UNPACKED + 1)
    except OSError as error:
        raise MalformedError(f"it is not whole {compression} data ({error})") from None
    if len(data) > MAX_UNPACKED:
        raise MalformedError(f"it unpacks to over {MAX_UNPACKED:,} bytes; unpack it first")
    return io.BytesIO(data)
