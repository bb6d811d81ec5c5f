"""Trees as JSONL, one document a line."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from rayem.core.cells import spell
from rayem.core.document import Edu
from rayem.core.text import UNSAFE
from rayem.core.tree import Tree
from rayem.formats.branches import MalformedError

FIELDS = ("id", "source", "edus", "sentences", "paragraphs", "spans", "nuclearity", "relations")

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=spell).encode
_UNSAFE = re.compile(f"[{UNSAFE}]")


def read(stream: BinaryIO, id: str, source: str) -> Iterator[Tree]:
    for line, content in enumerate(stream, 1):
        content = content.removeprefix(b"\xef\xbb\xbf")
        if content.strip():
            yield checked(content, source, line)


def checked(row: bytes | dict[str, Any], source: str, line: int) -> Tree:
    """The tree of a row from a file, after checking its fields and its spans."""
    from rayem.formats.tree_schema import validate  # pydantic is slow to import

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
    return Tree(
        str(row["id"]),
        row["source"] or "",
        edus,
        [(start, end) for start, end in row["spans"]],
        row.get("sentences") or [],
        row.get("paragraphs") or [],
        row.get("nuclearity"),
        row.get("relations"),
        {name: value for name, value in row.items() if name not in FIELDS},
    )


def write(tree: Tree) -> str:
    row = {name: getattr(tree, name) for name in FIELDS if getattr(tree, name) is not None}
    row["edus"] = [_edu(edu) for edu in tree.edus]
    return dumps(row | {k: v for k, v in tree.columns.items() if k not in FIELDS}) + "\n"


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
