"""The forms in which a program can hand documents to a parser. Rows are read as a file's are."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, UsageError
from rayem.core.tree import FIELDS, kept_name
from rayem.inputs import rows
from rayem.inputs.columns import cell, check_header, find_column
from rayem.options import InputOptions

ROWS_AT_ONCE = 1024  # of a table, turned into Python objects


@dataclass(frozen=True, slots=True)
class Given:
    """One document, with the columns that its tree keeps."""

    record: Record | Rejection
    columns: dict[str, Any] = field(default_factory=dict)
    annotated: Any = None  # the user's own Stanza or spaCy document


def is_table(value: Any) -> bool:
    """An Arrow table, a pandas DataFrame, or a dict of columns such as Ray Data passes."""
    if not isinstance(value, Mapping):
        return isinstance(value, pa.Table | pa.RecordBatch) or hasattr(value, "itertuples")
    if any(isinstance(c, str | Mapping) or not isinstance(c, Iterable) for c in value.values()):
        return False
    return not isinstance(next(iter(value.get("edus", ())), None), str | Mapping)  # one row's EDUs


def each(documents: Any, options: InputOptions) -> Iterator[Given]:
    """The documents of a table or of any iterable. One without an id gets its number."""
    if is_table(documents):
        documents = _rows(documents, options)
    elif isinstance(documents, str | Mapping):
        raise UsageError("parse_many takes a list or a table of documents. For one, use parse.")
    return (given(document, str(number), options) for number, document in enumerate(documents))


def given(document: Any, id: str, options: InputOptions) -> Given:
    """`id` is for a document that brings none."""
    name, value = options.text_column, _plain(document)
    in_row, as_edus = isinstance(value, dict), isinstance(value, list)
    row = value if in_row else {"edus" if as_edus else name: value}
    columns = _kept(document, options) if in_row else {}
    source, annotated = "edus" if as_edus else "text", None
    if hasattr(text := cell(row, name), "text"):
        source, annotated = type(text).__module__.partition(".")[0], text
        row = row | {name: text.text or ""}
    try:
        id = rows.id_of(row, options) or id
        record = rows.document(row, id, source, options)
    except BadDocumentError as error:
        return Given(Rejection(id, source, str(error)))
    if record.kind != "edus":
        if annotated is None and options.input_format in ("markdown", "html"):
            record.kind = options.input_format
        elif annotated is not None or not in_row:  # Only a table's cell is looked at for HTML.
            record.kind = "text"
    return Given(record, columns, annotated)


def _kept(row: Mapping[Any, Any], options: InputOptions) -> dict[str, Any]:
    """The columns of `keep_columns`, or else all but the id and the text."""
    row = {str(name): value for name, value in row.items()}
    text = find_column(options.text_column, row) or "edus"
    read = (find_column(options.id_column or "id", row), text)
    kept = options.kept or {name: name for name in row if name not in read}
    return {kept_name(name, FIELDS, kept): cell(row, column) for name, column in kept.items()}


def _rows(table: Any, options: InputOptions) -> Iterator[Mapping[str, Any]]:
    arrow = isinstance(table, pa.Table | pa.RecordBatch)
    check_header(table.column_names if arrow else list(map(str, table)), options)
    if isinstance(table, Mapping):
        yield from (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
        return
    for start in range(0, len(table), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        yield from table[part].to_pylist() if arrow else table.iloc[part].to_dict("records")


def _plain(value: Any, depth: int = 8) -> Any:
    """The value as a JSON file would give it. What pandas writes for a missing one becomes None."""
    if isinstance(value, pa.Scalar):
        return value.as_py()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if depth and isinstance(value, Mapping):
        return {str(name): _plain(inner, depth - 1) for name, inner in value.items()}
    if depth and isinstance(value, list | tuple):
        pairs = value and all(isinstance(inner, tuple) for inner in value)  # a Parquet map
        return list(value) if pairs else [_plain(inner, depth - 1) for inner in value]
    missing = isinstance(value, float) and value != value
    return None if missing or type(value).__name__ in ("NAType", "NaTType") else value
