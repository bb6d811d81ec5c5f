"""The rows of `extract` as JSONL, or as CSV for a spreadsheet."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rayem.core.cells import json_safe
from rayem.core.text import UNSAFE, printable
from rayem.formats.tree_json import dumps

# A spreadsheet takes a cell that starts with one of these for a formula, also after white space.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# It takes these for a number, a date or a truth value, and shows 007 as 7 and 3-1 as March 1.
_VALUE = re.compile(r"\s*(?:[\d.,:/%\s-]*\d[\d.,:/%\s-]*(?:e[+-]?\d+)?|true|false)\s*", re.I)
_SHOWN_AS_IT_IS = re.compile(r"0|[1-9]\d{0,10}|\d{4}-\d\d-\d\d")
_CONTROL = re.compile(rf"(?![\t\r\n])[{UNSAFE}]")


def write_rows(
    rows: Iterable[Mapping[str, Any]], columns: Iterable[str], format: str
) -> Iterator[bytes]:
    """The lines of a file. Only CSV, for its header, reads `columns`."""
    if format == "jsonl":
        yield from (f"{dumps(row)}\n".encode() for row in rows)
        return
    names = list(columns)
    # Without the byte order mark, Excel takes UTF-8 for the local encoding.
    yield codecs.BOM_UTF8 + _line(names)
    yield from (_line(row.get(name) for name in names) for row in rows)


def _line(values: Iterable[Any]) -> bytes:
    """Every text is in quotation marks, so that no `;` or tab in it can start another cell."""
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, values))
    return line.getvalue().encode(errors="replace")


def _cell(value: Any) -> str | int | float | None:
    value = value if isinstance(value, str | int | None) else json_safe(value)
    if isinstance(value, bool | list | dict):
        return dumps(value)
    if not isinstance(value, str):
        return value
    text = _CONTROL.sub(lambda found: printable(found[0]), value)
    misread = len(text) < 100 and _VALUE.fullmatch(text) and not _SHOWN_AS_IT_IS.fullmatch(text)
    return f"'{text}" if misread or _FORMULA.match(text) else text
