"""The text as an annotator should see it, and the way back to the original's offsets."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from heapq import merge
from html.entities import html5
from unicodedata import is_normalized, normalize

import numpy as np
import regex
from numpy.typing import NDArray

from rayem.text.layout import BLANKS, Paragraph, with_line_feeds

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_COMMON = (
    r"(?![A-Za-z0-9,.]| [A-Za-z0-9])"  # most positions are ruled out at once
    rf"(?:(?P<gone>(?<=[{_UNSPACED}])\r?\n(?=[{_UNSPACED}])|[\xad\ufeff\u200b\0]+|&shy;%s)"
    r"|(?P<space>(?:[^\S ]|&nbsp;| (?=\s|&nbsp;))(?:\s++|&nbsp;)*+%s)"
    r"|&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,31});)"
)
# Heading marks, underlines and rules are layout in any text.
_MARKS = r"|^#{1,6}[ \t]+|^(?:[-=*_—][ \t]?){3,}+[ \t]*\r?$"
_MARKDOWN = (
    r"|^[-*+>][ \t]+|(?<=[ \t])#{1,6}[ \t]*\r?$|^(?:```|~~~)\w*"
    r"|\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}"
    r"|`+|\b_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}\b"
    r"|!?\[(?=[^\[\]\n]{0,300}\]\()|\]\([^()\n]{0,500}\)"
)
_NOISE = {
    False: re.compile(_COMMON % (_MARKS, ""), re.MULTILINE),
    True: re.compile(_COMMON % (_MARKS + _MARKDOWN, r"(?:(?<=\n)> ?)?"), re.MULTILINE),
}
# A paragraph in NFC with none of these characters, no double space and no opening mark is clean.
_UNUSUAL = rf"{BLANKS}\xad\ufeff\u200b\0&"
_SUSPECT = {False: re.compile(f"[{_UNUSUAL}]"), True: re.compile(rf"[{_UNUSUAL}#*\[\]_`]")}
_ACCENTED = regex.compile(r"\S\p{M}{1,30}|[\u1100-\u115f][\u1160-\u11ff]{1,2}|[^\0-\u033f\s]")


class CleanText:
    """Paragraphs on one line each, with single spaces, composed accents and no markup."""

    def __init__(self, original: str, found: list[Paragraph], *, markdown: bool = False) -> None:
        self.paragraphs: list[Paragraph] = []  # in `text`
        # From each of `_here` on, the text runs parallel to the original from `_there`.
        self._here: list[int] = []
        self._there: list[int] = []
        lines = []
        length = 0
        for paragraph in found:
            anchors = len(self._here)
            line = self._clean(original, paragraph, length, markdown)
            if line.strip():
                end = length + len(line)
                self.paragraphs.append(Paragraph(length, end, paragraph.rank, paragraph.code))
                lines.append(line)
                length += len(line) + 1
            else:
                del self._here[anchors:], self._there[anchors:]
        self.text = "\n".join(lines)

    @classmethod
    def verbatim(cls, text: str) -> "CleanText":
        """For a text that has been annotated as it is."""
        clean = cls(text, [])
        clean.text, clean._here, clean._there = text, [0], [0]
        return clean

    def original(self, positions: Sequence[int]) -> NDArray[np.int32]:
        """Where these positions are in the original: before any markup that was removed there."""
        wanted, here, there = (
            np.asarray(x, np.int32) for x in (positions, self._here, self._there)
        )
        k = np.minimum(here.searchsorted(wanted), here.searchsorted(wanted, "right") - 1)
        return wanted + (there - here)[k]

    def original_end(self, position: int) -> int:
        """Where this position is in the original: after any markup that was removed there."""
        k = bisect_right(self._here, position) - 1
        return self._there[k] + position - self._here[k]

    def _clean(self, original: str, paragraph: Paragraph, length: int, markdown: bool) -> str:
        raw = original[paragraph.start : paragraph.end]
        self._here.append(length)
        self._there.append(paragraph.start)
        suspect = raw[:1] in "#*=_-—+>~" or "  " in raw or _SUSPECT[markdown].search(raw)
        if not suspect and is_normalized("NFC", raw):
            return raw
        raw = with_line_feeds(raw)
        pieces: list[str] = []
        done, began = 0, length
        for start, end, new in merge(_noise(raw, markdown), _accents(raw)):
            if start < done or new == raw[start:end]:
                continue
            if new == " " and start == done and length == began:
                new = ""  # markup and the blanks after it belong to the paragraph's first word
            if not new:
                self._here.append(length + start - done)
                self._there.append(paragraph.start + start)
            pieces += raw[done:start], new
            length += start - done + len(new)
            done = end
            self._here.append(length)
            self._there.append(paragraph.start + end)
        return "".join(pieces) + raw[done:]


def _noise(raw: str, markdown: bool) -> Iterator[tuple[int, int, str]]:
    for match in _NOISE[markdown].finditer(raw):
        new = {"gone": "", "space": " "}.get(match.lastgroup or "")
        yield match.start(), match.end(), _entity(match[0]) if new is None else new


def _accents(raw: str) -> Iterator[tuple[int, int, str]]:
    for match in () if is_normalized("NFC", raw) else _ACCENTED.finditer(raw):
        yield match.start(), match.end(), normalize("NFC", match[0])


def plain(edu: str, document: str) -> str:
    """An EDU, cleaned as its document is. "#" or "- - -" is layout only if it opens a line."""
    opening = _line(edu)
    if opening != edu and (inside := _line(f"a {edu}")[2:]) != opening and inside in document:
        return inside
    return opening


def _line(text: str) -> str:
    return CleanText(text, [Paragraph(0, len(text))]).text


def _entity(entity: str) -> str:
    """Its character. `html.unescape` alone would also find "&not" in "&notes;"."""
    character = html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)
    if character.isspace():
        return " "
    return character if len(character) == 1 else entity
