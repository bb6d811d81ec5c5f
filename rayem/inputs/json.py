"""JSON: an array of objects, one object, or several. An array of any length is streamed."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from rayem.core.errors import BadDocumentError
from rayem.inputs import jsonl, rows
from rayem.inputs.columns import ABSENT, cell
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_unpacked, checked, read_pieces

_BLANKS = re.compile(r"[\s\ufeff]*")
_HEAD = 4096  # bytes that are read to tell JSON from JSON Lines


def read(file: File) -> Iterator[Item]:
    head = "".join(read_pieces(io.BytesIO(file.stream.peek(_HEAD)[:_HEAD]), file.options))
    first, _, rest = re.sub("\r\n?", "\n", head).lstrip().partition("\n")
    on_one_line = not rest or first.rstrip().endswith("}") or rest.startswith("{")
    if on_one_line and first.strip() != "{" and not first.startswith("["):
        found = jsonl.rows_of(file.lines(), file)  # JSON Lines often has this suffix too
    else:
        found = enumerate(_values(_Text(file)), 1)
    return rows.records(_unwrapped(found, file), file)


class _Text:
    """The part of the file that has been read and not yet decoded."""

    def __init__(self, file: File) -> None:
        self.options = file.options
        self.pieces = read_pieces(file.stream, file.options)
        self.buffer, self.position, self.line = "", 0, 1  # `line` is where the buffer starts

    def read_more(self, count: int) -> bool:
        more = []
        while count > 0 and (piece := next(self.pieces, "")):
            more.append(piece)
            count -= len(piece)
        if more:
            self.line += self.buffer.count("\n", 0, self.position)
            self.buffer, self.position = self.buffer[self.position :] + "".join(more), 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while True:
            self.position = _BLANKS.match(self.buffer, self.position).end()  # type: ignore[union-attr]
            if self.position < len(self.buffer) or not self.read_more(1):
                return self.buffer[self.position : self.position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.position += found
        return found

    def value(self) -> dict[str, Any] | BadDocumentError:
        self.peek()
        while True:
            try:
                value, end = jsonl.DECODER.raw_decode(self.buffer, self.position)
                break
            except json.JSONDecodeError as error:
                held = len(self.buffer) - self.position
                check_unpacked(held, self.options)
                unfinished = "Unterminated" in error.msg or len(self.buffer) - error.pos < 16
                if not (unfinished and self.read_more(held // 2 + 1)):
                    raise self.broken(error.msg, error.pos) from None
            except (ValueError, RecursionError):
                raise self.broken("nested too deep, or a number too long", self.position) from None
        spelled, self.position = self.buffer[self.position : end], end
        try:
            checked(spelled, self.options, None)
        except BadDocumentError as error:
            return error
        return value if isinstance(value, dict) else BadDocumentError("not a JSON object.")

    def broken(self, cause: str, position: int) -> BadDocumentError:
        line = self.line + self.buffer.count("\n", 0, position)
        return BadDocumentError(f"broken JSON in line {line}: {cause}. The rest was not read.")


def _values(text: _Text) -> Iterator[dict[str, Any] | BadDocumentError]:
    while text.peek():
        if not text.take("["):
            yield text.value()
            continue
        while not text.take("]"):
            yield text.value()
            if not text.take(",") and text.peek() != "]":
                raise text.broken("a comma or the closing ] is missing", text.position)


def _unwrapped(found: rows.Rows, file: File) -> rows.Rows:
    """An API's answer, such as {"articles": [...]}, is a file's only object and wraps its rows."""
    name = file.options.text_column
    for number, row in found:
        if number == 1 and isinstance(row, dict) and cell(row, name, ABSENT) is ABSENT:
            lists = [
                value
                for key, value in row.items()
                if key != "edus" and isinstance(value, list) and value
                if all(isinstance(item, dict) for item in value)
                if cell(value[0], name, ABSENT) is not ABSENT
            ]
            following = next(found, None)
            if len(lists) == 1 and following is None:
                yield from enumerate(lists[0], 1)
            else:
                yield from [(number, row), *filter(None, [following])]
        else:
            yield number, row
