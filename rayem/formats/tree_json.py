"""Trees as JSONL, one document a line."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from rayem.core.cells import spell
from rayem.core.document import Edu
from rayem.core.text import UNSAFE
from rayem.core.tree import BASIC_FIELDS, FIELDS, OPTIONAL_FIELDS, Tree
from rayem.formats.branches import MalformedError
from rayem.formats.tree_schema import validate
from rayem.legacy.trees import optional_fields

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=spell).encode
_UNSAFE = re.compile(f"[{UNSAFE}]")


def read(stream: BinaryIO, id: str, source: str, first: int = 1) -> Iterator[Tree]:
    for line, content in enumerate(stream, first):
        content = content.removeprefix(b"\xef\xbb\xbf")
        if content.strip():
            yield checked(content, source, line)


def checked(row: bytes | dict[str, Any], source: str, line: int) -> Tree:
    """The tree of a row from a file, after checking its fields and its spans."""
    try:
        tree = from_row({"source": f"{source}:{line}"} | validate(row))
        _ = tree.root
    except ValueError as error:
        raise MalformedError(str(error), line) from None
    return tree


def from_row(row: dict[str, Any]) -> Tree:
    edus = [
        Edu(edu.get("text") or "", edu.get("start"), edu.get("end"), bool(edu.get("title")))
        for edu in row["edus"]
    ]
    values = {name: row[name] for name in BASIC_FIELDS if row.get(name) is not None}
    values |= {"id": str(row["id"]), "source": row["source"] or "", "edus": edus}
    values["spans"] = [(start, end) for start, end in row["spans"]]
    optional, are_fields = optional_fields(row)
    own = (*BASIC_FIELDS, *optional) if are_fields else BASIC_FIELDS
    return Tree(**values, **optional, columns={k: v for k, v in row.items() if k not in own})


def to_row(tree: Tree) -> dict[str, Any]:
    """The fields that the tree has, and then its kept columns."""
    row = {name: value for name in FIELDS if (value := getattr(tree, name)) is not None}
    if any(name in row and name not in tree.columns for name in OPTIONAL_FIELDS):
        row = {name: row.get(name) for name in FIELDS if name in row or name in OPTIONAL_FIELDS}
    return row | {name: value for name, value in tree.columns.items() if name not in BASIC_FIELDS}


def write(tree: Tree) -> str:
    return dumps(to_row(tree) | {"edus": [_edu(edu) for edu in tree.edus]}) + "\n"


def dumps(value: Any) -> str:
    """JSON with non-ASCII letters as they are, and with control characters escaped."""
    try:
        text = _encode(value)
    except ValueError:  # JSON has no NaN or infinity
        text = _encode(json.loads(json.dumps(value, default=spell), parse_constant=lambda _: None))
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _edu(edu: Edu) -> dict[str, Any]:
    fields = {"text": edu.text, "start": edu.start, "end": edu.end, "title": edu.title or None}
    return {name: value for name, value in fields.items() if value is not None}
