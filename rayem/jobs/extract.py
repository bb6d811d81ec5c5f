"""Passages or summaries of many trees, as rows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa

from rayem.core.errors import RayemError, UsageError
from rayem.core.text import printable
from rayem.core.tree import Tree
from rayem.extract.outline import Outline
from rayem.extract.passages import check, cut
from rayem.extract.sentences import count_words
from rayem.extract.summary import summarize
from rayem.formats.tree_json import dumps
from rayem.formats.tree_table import kept_column, parquet
from rayem.storage.export import export
from rayem.storage.location import locate
from rayem.storage.trees import load_trees

ROWS_PER_FILE = 20_000
FIELDS = {
    "id": pa.string(),
    "start": pa.int32(),
    "end": pa.int32(),
    "text": pa.string(),
    "headings": pa.list_(pa.string()),
}

Row = dict[str, Any]


@dataclass(frozen=True)
class Extraction:
    """Either passages of so many characters, or a summary of so many words."""

    passages: int | None = None
    overlap: int = 0
    summary: int | None = None

    def __post_init__(self) -> None:
        if (self.passages is None) == (self.summary is None):
            raise UsageError("Give either --passages CHARACTERS or --summary WORDS.")
        if self.overlap and self.passages is None:
            raise UsageError("--overlap goes with --passages.")
        check(self.passages or self.summary or 0, self.overlap)

    def rows(self, tree: Tree) -> Iterator[Row]:
        if not any(edu.text for edu in tree.edus):
            problem = f"The tree of {tree.id!r} has no text. Parse again without --no-text."
            raise RayemError(printable(problem))
        # A kept column never replaces a field of the row, nor is it lost.
        kept = {f"input_{k}" if k in FIELDS else k: value for k, value in tree.columns.items()}
        for values in self._pieces(tree):
            yield dict(zip(FIELDS, (tree.id, *values), strict=True)) | kept

    def _pieces(self, tree: Tree) -> Iterator[tuple[int | None, int | None, str, tuple[str, ...]]]:
        if self.passages:
            for passage in cut(tree, self.passages, len, self.overlap):
                yield passage.start, passage.end, passage.text, passage.headings
        elif sentences := summarize(tree, self.summary or 0, count_words):
            outline, first = Outline(tree), min(sentences[0].edus)
            start, end = outline.offsets((first, max(sentences[-1].edus) + 1))
            yield start, end, " ".join(s.text for s in sentences), outline.above(first)
        else:
            yield None, None, "", ()


def print_rows(trees: str, wanted: Extraction, sink: BinaryIO) -> None:
    for tree in load_trees(trees):
        sink.write(_encoded(list(wanted.rows(tree)), "jsonl"))
    sink.flush()


def extract(
    trees: str, wanted: Extraction, out: str, format: str = "jsonl", *, overwrite: bool = False
) -> int:
    """Writes the rows into the folder `out`, and counts them."""
    rows = (row for tree in load_trees(trees) for row in wanted.rows(tree))
    count = 0

    def files() -> Iterator[tuple[str, bytes]]:
        nonlocal count
        while part := list(islice(rows, ROWS_PER_FILE)):
            yield f"part-{count // ROWS_PER_FILE:06}.{format}", _encoded(part, format)
            count += len(part)

    manifest = {"kind": "extraction", "converted_to": format, "settings": asdict(wanted)}
    export(files(), trees, locate(out), manifest, overwrite)
    return count


def _encoded(rows: list[Row], format: str) -> bytes:
    if format == "jsonl":
        return "".join(f"{dumps(row)}\n" for row in rows).encode()
    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        columns[name] = pa.array(values, FIELDS[name]) if name in FIELDS else kept_column(values)
    return parquet(pa.table(columns))
