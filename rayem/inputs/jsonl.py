"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from rayem.core.errors import BadDocumentError
from rayem.inputs import rows
from rayem.inputs.file import File, Item
from rayem.inputs.streams import checked

DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes NaN for null
_MANY_ROWS = 5


def read(file: File) -> Iterator[Item]:
    return rows.records(rows_of(file.lines(), file), file)


def rows_of(lines: Iterable[str], file: File) -> rows.Rows:
    """A bad line costs only itself. If it holds many rows, the file is damaged."""
    key, crowded = f'"{file.options.text_column.rpartition(".")[2]}"', 0
    for number, line in enumerate(lines, file.first):
        if number == 1 and (line.lstrip().startswith("[{") or line.strip() in ("[", "{")):
            raise BadDocumentError("this is JSON, not JSONL. Read it with --input-format json.")
        if not line.isspace():
            try:
                yield number, _object(checked(line, file.options, number))
            except BadDocumentError as error:
                whole = line[-1] in "\r\n" or len(line) > file.options.max_document_bytes
                if not whole and line.count(key) < _MANY_ROWS and _is_cut_off(line):
                    raise BadDocumentError(f"it stops in the middle of line {number}.") from None
                if line.count(key) < _MANY_ROWS or '"edus"' in line:
                    yield number, error
                elif not crowded:
                    crowded, cause = number, error
    if crowded:
        raise BadDocumentError(f"line {crowded} holds many rows, and cannot be read: {cause}")


def _is_cut_off(line: str) -> bool:
    """Whether this can be the start of a row whose writer has not finished."""
    try:
        DECODER.decode(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return line.lstrip("\ufeff \t").startswith("{")
    return False


def _object(line: str) -> dict[str, Any]:
    try:
        # Files joined with `cat` have byte-order marks inside.
        row = DECODER.decode(line.lstrip("\ufeff").rstrip())
    except json.JSONDecodeError as error:
        raise BadDocumentError(f"broken JSON at column {error.colno}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise BadDocumentError("broken JSON: nested too deep, or a number too long.") from None
    if not isinstance(row, dict):
        raise BadDocumentError('not a JSON object. Write each line as {"text": "..."}.')
    return row
