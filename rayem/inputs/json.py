"""JSON: an array of objects, one object, or several. An array of any length is streamed."""

import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, filterfalse
from typing import Any

import ijson

from rayem.core.errors import BadDocumentError
from rayem.inputs import jsonl, rows
from rayem.inputs.columns import ABSENT, cell
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_text, check_unpacked, text_stream

# ijson's C backend stops at an integer beyond 64 bits, and at half an emoji.
_BACKEND = ijson.get_backend("python")
_NOT_A_NUMBER = re.compile(r'(?<=[^\\]":) ?(?:NaN|-?Infinity)(?=\s?[,}\r\n ])')  # as Python writes
_LINE = re.compile(r"[^\n]*\s*")
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def read(file: File) -> Iterator[Item]:
    head = file.stream.peek(4096)[:4096].decode(file.options.encoding, "ignore")
    first, _, rest = re.sub("\r\n?", "\n", head).lstrip("\ufeff \t\n").partition("\n")
    on_one_line = not rest or first.rstrip().endswith("}") or rest.startswith("{")
    if on_one_line and first.strip() != "{" and not first.startswith("["):
        found = jsonl.rows_of(file.lines(), file)  # JSON Lines often has this suffix too
    else:
        found = enumerate(_objects(file), 1)
    return rows.records(_unwrapped(found, file), file)


def _objects(file: File) -> Iterator[dict[str, Any] | BadDocumentError]:
    """The values that stand at the top of the file, or in arrays there."""
    events = ijson.sendable_list()
    parser = _BACKEND.basic_parse_coro(events, multiple_values=True, use_float=True)
    try:
        yield from _built(file, parser, events)
    finally:
        with suppress(ijson.JSONError):  # A parser that is left midway complains as it closes.
            parser.close()


def _built(
    file: File, parser: Generator[None, bytes, None], events: list[tuple[str, Any]]
) -> Iterator[dict[str, Any] | BadDocumentError]:
    builder, depth, size, number = ijson.ObjectBuilder(), 0, 0, 1
    for line in chain(_lines(file), [""]):  # The empty line tells the parser that the file ends.
        check_text(line, file.options, number)
        check_unpacked(size := size + len(line), file.options)
        failure = None
        try:
            with suppress(StopIteration):
                parser.send(line.encode())
        except (ijson.JSONError, ValueError) as error:
            failure = re.sub(r" at \d+$|: line \d+ column.*", "", str(error))[:100]
        for event, value in events:
            if depth or not event.endswith("_array"):
                builder.event(event, value)
                if not (depth := depth + _NESTING.get(event, 0)):
                    is_object = isinstance(builder.value, dict)
                    yield builder.value if is_object else BadDocumentError("not a JSON object.")
                    builder, size = ijson.ObjectBuilder(), 0
        if failure:
            raise BadDocumentError(
                f"broken JSON in line {number}: {failure}. The rest was not read."
            )
        events.clear()
        number += line.count("\n")


def _lines(file: File) -> Iterator[str]:
    """The lines, long ones in pieces, with null for NaN and with no comma before the last ]."""
    stream, held = text_stream(file.stream, file.options, newline=None), ""
    while piece := stream.read(1 << 18):
        text = _NOT_A_NUMBER.sub("null", held + piece)
        held = text[-32:]  # A NaN may be cut in two here.
        yield from filter(None, _LINE.findall(text[:-32]))
    yield from filter(None, [re.sub(r",(?=\s*\]\s*$)", "", held)])


def _unwrapped(found: rows.Rows, file: File) -> rows.Rows:
    """The rows, with those that an object wraps in that object's place."""
    added = 0
    for number, row in found:
        inner = _rows_inside(row, file) if isinstance(row, dict) else []
        yield from enumerate(inner or [row], number + added)
        added += max(len(inner) - 1, 0)


def _rows_inside(outer: dict[str, Any], file: File) -> list[Any]:
    """The rows of an API's answer, of an object that is keyed by id, or of a pandas frame."""
    text_column = file.options.text_column

    def are_rows(values: Any) -> bool:
        objects = isinstance(values, list) and all(isinstance(value, dict) for value in values)
        return objects and any(cell(value, text_column, ABSENT) is not ABSENT for value in values)

    text = cell(outer, text_column, ABSENT)
    if isinstance(text, dict) and all(map(str.isdigit, text)):  # {"text": {"0": "..."}}
        columns = {name: column for name, column in outer.items() if isinstance(column, dict)}
        return [{name: column.get(key) for name, column in columns.items()} for key in text]
    if text is not ABSENT or "edus" in outer:
        return []
    if len(outer) > 1 and are_rows(list(outer.values())):  # {"a": {"text": "..."}}
        return [{"id": key} | row for key, row in outer.items()]
    if inner := [row for values in filter(are_rows, outer.values()) for row in values]:
        file.leave_out(
            "fields around a list of rows", str([*filterfalse(are_rows, outer.values())])
        )
    return inner
