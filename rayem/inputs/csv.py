"""CSV and TSV, with the separator that the header shows."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from rayem.core.errors import BadDocumentError
from rayem.inputs import rows
from rayem.inputs.columns import check_header, find_column, missing_column
from rayem.inputs.file import File, Item
from rayem.inputs.streams import checked, too_large
from rayem.inputs.table import unpacked
from rayem.options import InputOptions

_LINES_ABOVE_HEADER = 10  # a spreadsheet's title, or Excel's "sep=;"
_LOOK_AHEAD = 4 << 20  # characters from a TSV file's first quote that decide if it has quoting
_TSV_CELL = r'(?: *"(?:[^"]++|"")*+" *|[^"\t\r\n]*+)'
_TSV_ROW = re.compile(rf"{_TSV_CELL}(?:\t{_TSV_CELL})*+(?:\r\n?|\n|\Z)")
_OPEN_TSV_ROW = re.compile(rf'(?:{_TSV_CELL}\t)*+ *"(?:[^"]++|"")*+\Z')

# A row's cells with the number of its first line, or why they cannot be read.
_Cells = Iterator[tuple[int, list[str] | BadDocumentError]]


def read(file: File) -> Iterator[Item]:
    return rows.records(_rows(file), file)


def _rows(file: File) -> rows.Rows:
    lines, options = file.lines(), file.options
    head = list(islice(lines, _LINES_ABOVE_HEADER + 1))
    if not any(line.strip() for line in head) and not any(map(str.strip, lines)):
        return
    above, delimiter, header = _header(head, file)
    file.saw(*header)
    check_header(header, options, file.folder_columns, nested=False)
    file.leave_out("lines above a table's header", "".join(head[: above - 1]))
    csv.field_size_limit(max(csv.field_size_limit(), options.max_document_bytes))
    lines = chain(head[above:], lines)
    if delimiter == "\t":
        found = _tab_separated(lines, above, len(header), options)
    else:
        found = _quoted(lines, above, delimiter, options)
    for number, cells in found:
        try:
            if isinstance(cells, BadDocumentError):
                raise cells
            if checked("".join(cells), options, number).strip() and cells != header:
                yield number, _row(header, cells, delimiter)
        except BadDocumentError as error:
            yield number, error


def _header(head: list[str], file: File) -> tuple[int, str, list[str]]:
    """The header is the first line that some delimiter cuts into cells with the text column's."""
    delimiters = "\t,;|" if unpacked(file.name)[0].lower().endswith(".tsv") else ",;\t|"
    first: list[str] = []
    for count, line in enumerate(head, 1):
        line = checked(line, file.options, count).strip("\r\n")[: csv.field_size_limit()]
        for delimiter in sorted(delimiters, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if find_column(file.options.text_column, cells):
                return count, delimiter, cells
            first = first or cells
    raise missing_column(file.options.text_column, "--text-column", first)


def _quoted(lines: Iterator[str], above: int, delimiter: str, options: InputOptions) -> _Cells:
    quotes = 0

    def trimmed() -> Iterator[str]:
        """Blanks after a row's last quote would be an error to a strict reader."""
        nonlocal quotes
        for line in lines:
            quotes += line.count('"')
            closed = quotes % 2 == 0 and line.rstrip().endswith('"')
            yield line.rstrip() + "\n" if closed else line

    reader = csv.reader(trimmed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number, quotes = above + reader.line_num + 1, 0
        try:
            cells = next(reader, None)
        except csv.Error as error:
            too_long = "field limit" in str(error)
            last = above + reader.line_num
            if last > number or quotes % 2:  # Nobody can tell where the next row starts.
                cause = "a cell is over --max-document-bytes" if too_long else error
                raise BadDocumentError(
                    f"broken CSV in lines {number} to {last}: {cause}. The rest was not read. "
                    f"Look for a quote that is not closed in the row of line {number}."
                ) from None
            broken = BadDocumentError(f"broken CSV in line {number}: {error}. Check the quotes.")
            yield number, too_large(options) if too_long else broken
            continue
        if cells is None:
            return
        yield number, cells


def _tab_separated(lines: Iterator[str], above: int, width: int, options: InputOptions) -> _Cells:
    """Some programs quote the cells of a TSV file, and to others a quote is just a character."""
    undecided = True
    while line := next(lines, ""):
        if undecided and '"' in line:
            ahead, size = [line], 0
            while size < _LOOK_AHEAD and (more := next(lines, "")):
                ahead.append(more)
                size += len(more)
            undecided, lines = False, chain(ahead, lines)
            if _has_quoting("".join(ahead), width, whole=size < _LOOK_AHEAD):
                yield from _quoted(lines, above, "\t", options)
        else:
            above += 1
            yield above, [cell.lstrip(" ") for cell in line.rstrip("\r\n").split("\t")]


def _has_quoting(text: str, width: int, *, whole: bool) -> bool:
    """Whether every quote fits quoting, and none would join lines that are full rows."""
    position = 0
    while position < len(text):
        if not (row := _TSV_ROW.match(text, position)):
            return not whole and position > 0 and bool(_OPEN_TSV_ROW.match(text, position))
        lines = [line for line in row[0].split("\n") if line.strip()]
        if width > 1 and len(lines) > 1 and all(line.count("\t") == width - 1 for line in lines):
            return False
        position = row.end()
    return True


def _row(header: list[str], cells: list[str], delimiter: str) -> dict[str, Any]:
    if "".join(cells[len(header) :]).strip():
        raise BadDocumentError(
            f"{len(cells)} cells under a header of {len(header)}. "
            f"Put quotes around a cell that holds {delimiter!r}."
        )
    cells[-1] = cells[-1].rstrip(" \t")
    return dict(zip(header, chain(cells, [None] * len(header)), strict=False))
