"""From rows to records: those of JSON, CSV and Parquet files, and those that a program gives."""

from collections.abc import Iterator, Mapping
from typing import Any

from rayem.core.cells import json_safe
from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.inputs.columns import (
    ABSENT,
    cell,
    may_pass,
    missing_column,
    paths,
    wanted_cells,
    whole_characters,
)
from rayem.inputs.edus import edu_record
from rayem.inputs.file import File
from rayem.inputs.markup import kind_of
from rayem.inputs.streams import checked, too_large
from rayem.options import InputOptions

# A row with the number of its line (or else its own number), or why it cannot be read.
Rows = Iterator[tuple[int, dict[str, Any] | BadDocumentError]]


def records(rows: Rows, file: File) -> Iterator[Record | Rejection]:
    for number, row in rows:
        yield record(number, row, file)


def record(number: int, row: dict[str, Any] | BadDocumentError, file: File) -> Record | Rejection:
    options = file.options
    id = source = f"{file.source}:{number}"
    try:
        if isinstance(row, BadDocumentError):
            raise row
        id = id_of(row, options) or source
        columns = wanted_cells(row, file)
        # A row that --where will drop is skipped, whatever is wrong with its text.
        if not may_pass(columns, options):
            return Record(id, source, "", columns=columns)
        found = document(row, id, source, options)
        if options.id_column and cell(row, options.id_column, ABSENT) is ABSENT:
            raise missing_column(options.id_column, "--id-column", paths(row))
        found.columns = columns | {options.kept[name]: found.text for name in options.kept_text}
        return found
    except BadDocumentError as error:
        return Rejection(id, source, str(error))


def id_of(row: Mapping[str, Any], options: InputOptions) -> str:
    return _scalar(row, options.id_column or "id", options).strip()


def _scalar(row: Mapping[str, Any], column: str, options: InputOptions) -> str:
    """An id or a title, which may be missing, or a number or a date."""
    value = cell(row, column)
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # pandas turns a column of integers with gaps into floats
    if value is not None and not isinstance(value, str | list | dict):
        value = str(json_safe(value))
    return "" if value is None else _text(value, column, options)


def document(row: Mapping[str, Any], id: str, source: str, options: InputOptions) -> Record:
    """The row's text, or else its list of EDUs, with its title."""
    name = options.text_column
    text = cell(row, name, ABSENT)
    if (text is ABSENT or text is None) and isinstance(row.get("edus"), list):
        return _from_edus(row, id, source, options)
    if text is ABSENT:
        raise missing_column(name, "--text-column", paths(row))
    if isinstance(text, list):
        text = "\n\n".join(_text(part, name, options) for part in text if part is not None)
    title = _scalar(row, options.title_column, options) if options.title_column else None
    text = _text(text, name, options)
    return Record(id, source, text, kind_of(text), title=title or None)


def _from_edus(row: Mapping[str, Any], id: str, source: str, options: InputOptions) -> Record:
    """A row with a list of EDUs, such as one of our own trees."""
    texts: list[Any] = [edu.get("text") if isinstance(edu, dict) else edu for edu in row["edus"]]
    opening = row.get("paragraphs")
    if not isinstance(opening, list) or not all(isinstance(k, int) for k in opening):
        opening = []
    return edu_record(id, source, [_text(text, "edus", options) for text in texts], opening)


def _text(value: Any, column: str, options: InputOptions) -> str:
    if isinstance(value, bytes):  # Parquet from a writer that does not mark its strings
        return checked(value.decode(options.encoding, "surrogateescape"), options)
    if not isinstance(value, str):
        found = "missing or null" if value is None else f"of type {type(value).__name__}"
        raise BadDocumentError(f"'{column}' is {found}, where a text should be.")
    value = whole_characters(value)
    if len(value.encode()) > options.max_document_bytes:
        raise too_large(options)
    return value
