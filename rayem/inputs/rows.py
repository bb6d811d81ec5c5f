"""Documents as the rows of JSONL, CSV and Parquet files."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

from rayem.core.errors import BadDocumentError
from rayem.core.options import InputOptions
from rayem.inputs.streams import check_unpacked, checked, too_large

# A row with the number of its line (in Parquet, its own number), or why it cannot be read.
Rows = Iterator[tuple[int, dict[str, Any] | BadDocumentError]]

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 10  # a spreadsheet's title, or Excel's "sep=;"


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column of this name, or else one that differs only in letter case and blanks."""
    columns = list(columns)
    if name in columns:
        return name
    return next((c for c in columns if c.strip().casefold() == name.casefold()), None)


def missing_column(name: str, flag: str, columns: Iterable[str]) -> BadDocumentError:
    found = ", ".join(repr(column[:40]) for column in islice(columns, 20)) or "none"
    return BadDocumentError(f"no column '{name}' (found: {found}). Name the right one with {flag}.")


def jsonl_rows(lines: Iterable[str], options: InputOptions, first: int = 1) -> Rows:
    for number, line in enumerate(lines, first):
        if number == 1 and (line.lstrip().startswith("[{") or line.strip() in ("[", "{")):
            raise BadDocumentError(
                "JSON, but not JSONL. Write one object a line, as jq -c '.[]' does."
            )
        if not line.isspace():
            try:
                yield number, _json_object(checked(line, options, number))
            except BadDocumentError as error:
                yield number, error


def _json_object(line: str) -> dict[str, Any]:
    try:
        # Files joined with `cat` have byte-order marks inside, and pandas writes NaN for null.
        row = json.loads(line.lstrip("\ufeff").rstrip(), parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise BadDocumentError(f"broken JSON at column {error.colno}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise BadDocumentError("broken JSON: nested too deep, or a number too long.") from None
    if not isinstance(row, dict):
        raise BadDocumentError('not a JSON object. Write each line as {"text": "..."}.')
    return row


def csv_rows(lines: Iterator[str], options: InputOptions) -> Rows:
    head = list(islice(lines, _LINES_ABOVE_HEADER + 1))
    if not any(line.strip() for line in head):
        return
    above, delimiter, header = _csv_header(head, options)
    _wanted_columns(header, options)
    csv.field_size_limit(max(csv.field_size_limit(), options.max_document_bytes))
    quotes = 0

    def trimmed() -> Iterator[str]:
        """Blanks after a row's last quote would be an error to a strict reader."""
        nonlocal quotes
        for line in chain(head[above:], lines):
            quotes += line.count('"')
            closed = quotes % 2 == 0 and line.rstrip().endswith('"')
            yield line.rstrip() + "\n" if closed else line

    reader = csv.reader(trimmed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number, quotes = above + reader.line_num + 1, 0
        try:
            cells = next(reader, None)
        except csv.Error as error:
            lines_read = f"lines {number} to {above + reader.line_num}"
            broken = BadDocumentError(f"broken CSV in {lines_read}: {error}. Check the quotes.")
            yield number, too_large(options) if "field limit" in str(error) else broken
            continue
        if cells is None:
            return
        try:
            if checked("".join(cells), options, number).strip() and cells != header:
                yield number, _csv_row(header, cells, delimiter)
        except BadDocumentError as error:
            yield number, error


def _csv_header(head: list[str], options: InputOptions) -> tuple[int, str, list[str]]:
    """The header is the first line that some delimiter cuts into cells with the text column's."""
    first: list[str] = []
    for count, line in enumerate(head, 1):
        line = checked(line, options, count).strip("\r\n")[: csv.field_size_limit()]
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if find_column(options.text_column, cells):
                return count, delimiter, cells
            first = first or cells
    raise missing_column(options.text_column, "--text-column", first)


def _csv_row(header: list[str], cells: list[str], delimiter: str) -> dict[str, Any]:
    if "".join(cells[len(header) :]).strip():
        raise BadDocumentError(
            f"{len(cells)} cells under a header of {len(header)}. "
            f"Put quotes around a cell that holds {delimiter!r}."
        )
    cells[-1] = cells[-1].rstrip(" \t")
    return dict(zip(header, chain(cells, [None] * len(header)), strict=False))


def parquet_rows(stream: BinaryIO, options: InputOptions, first: int = 1) -> Rows:
    """The rows from number `first` on. The row groups before it are not read."""
    import pyarrow.parquet as pq

    if not stream.seekable():
        raise BadDocumentError("Parquet cannot be read from a pipe or from inside an archive.")
    file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    columns = _wanted_columns(file.schema_arrow.names, options)
    number = 0
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        if number + group.num_rows < first:
            number += group.num_rows
            continue
        check_unpacked(group.total_byte_size // max(group.num_rows, 1), options)
        for batch in file.iter_batches(64, [index], columns, use_threads=False):
            before = min(max(first - 1 - number, 0), len(batch))
            number += before
            for row in _python_rows(batch.slice(before)):
                number += 1
                yield number, row


def _python_rows(batch: Any) -> list[Any]:
    try:
        return list(batch.to_pylist())
    except (ValueError, OverflowError) as error:  # broken UTF-8, or a date out of range
        if len(batch) == 1:
            return [BadDocumentError(f"a value cannot be read: {error}")]
        return [_python_rows(batch.slice(k, 1))[0] for k in range(len(batch))]


def _wanted_columns(columns: list[str], options: InputOptions) -> list[str]:
    """The file's names for the columns that the options ask for, which must all be there."""
    flags = [
        (options.text_column, "--text-column"),
        (options.id_column, "--id-column"),
        (options.title_column, "--title-column"),
        *((column, "--keep-columns") for column in options.kept.values()),
        *((column, "--where") for column in options.conditions),
    ]
    wanted = [find_column("id", columns)]
    for name, flag in flags:
        if name is not None:
            if (column := find_column(name, columns)) is None:
                raise missing_column(name, flag, columns)
            if columns.count(column) > 1:
                raise BadDocumentError(f"two columns are named '{column}'. Rename one.")
            wanted.append(column)
    return [column for column in dict.fromkeys(wanted) if column is not None]
