"""The forms in which a program can hand documents to a parser."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.errors import UsageError
from rayem.core.text import name_some
from rayem.core.tree import FIELDS, kept_name
from rayem.options import InputOptions

ROWS_AT_ONCE = 1024  # of a table, turned into Python objects


@dataclass(frozen=True, slots=True)
class Given:
    """One document, with what its row said about it."""

    id: str
    content: Any  # a text, a list of EDUs, a Stanza or spaCy document; None if it is missing
    title: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    in_row: bool = False


def is_table(value: Any, options: InputOptions) -> bool:
    """An Arrow table, a pandas DataFrame, or a dict of columns such as Ray Data passes."""
    if isinstance(value, Mapping):
        text = value.get(options.text_column)
        columns = (each for each in value.values() if not isinstance(each, str | Mapping))
        return isinstance(text, Iterable) and sum(isinstance(c, Iterable) for c in columns) == len(
            value
        )
    return isinstance(value, pa.Table | pa.RecordBatch) or hasattr(value, "itertuples")


def each(documents: Any, options: InputOptions) -> Iterator[Given]:
    """The documents of a table or of any iterable. One without an id gets its number."""
    if is_table(documents, options):
        documents = _rows(documents, options)
    elif isinstance(documents, str | Mapping):
        raise UsageError("parse_many takes a list or a table of documents. For one, use parse.")
    return (given(document, str(number), options) for number, document in enumerate(documents))


def given(document: Any, id: str, options: InputOptions) -> Given:
    """`id` is for a document that brings none."""
    if not isinstance(document, Mapping):
        return Given(id, _value(document))
    id_column, text_column = options.id_column or "id", options.text_column
    own, title = _value(document.get(id_column)), _value(document.get(options.title_column))
    if isinstance(own, float) and own.is_integer():
        own = int(own)  # pandas turns a column of integers with gaps into floats
    kept = options.kept or {
        str(name): name for name in document if name not in (id_column, text_column)
    }
    text = _value(document.get(text_column))
    if isinstance(text, list | tuple | np.ndarray) and all(isinstance(p, str | None) for p in text):
        text = "\n\n".join(_value(part) for part in text if part is not None)  # paragraphs
    return Given(
        id if own is None else str(own),
        text,
        None if title is None else str(title),
        {kept_name(name, FIELDS, kept): document.get(column) for name, column in kept.items()},
        in_row=True,
    )


def check_columns(names: Iterable[Any], options: InputOptions) -> None:
    names = list(map(str, names))
    if options.text_column not in names:
        raise UsageError(
            f"The table has no column {options.text_column!r}, only {name_some(names)}. "
            "Give text_column to `load`."
        )


def _rows(table: Any, options: InputOptions) -> Iterator[Mapping[str, Any]]:
    if isinstance(table, Mapping):
        yield from (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
        return
    arrow = isinstance(table, pa.Table | pa.RecordBatch)
    check_columns(table.column_names if arrow else table.columns, options)
    for start in range(0, len(table), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        yield from table[rows].to_pylist() if arrow else table.iloc[rows].to_dict("records")


def _value(cell: Any) -> Any:
    """A cell as a plain value. What pandas writes for a missing one becomes None."""
    if isinstance(cell, pa.Scalar):
        return cell.as_py()
    if isinstance(cell, str):  # Half of a character cannot be stored.
        return re.sub("[\ud800-\udfff]", "\ufffd", cell)
    missing = (isinstance(cell, float) and cell != cell) or type(cell).__name__ == "NAType"
    return None if missing else cell
