"""The stretches of a text that stand in quotation marks, in any language's style.

A mark's shape says little: “ opens in English and closes in German, and ” does both in Swedish.
So the white space beside a mark decides, and its shape only where that does not.
"""

import re
from typing import NamedTuple

from rayem.extract.sentences import UNSPACED
from rayem.extract.stretches import Stretch, Text

LONGEST = 3000  # characters. A mark that is not closed by then was never closed.

_MARK = re.compile("``|''|[\"“”„‟«»＂״〝〞〟'‘’‚‹›「」『』]")
_FAMILIES = dict.fromkeys("'‘’‚‹›", "single") | dict.fromkeys("「」『』", "corner")
_ONLY_OPEN, _ONLY_CLOSE = ("„", "‚", "「", "『", "〝", "``"), ("」", "』", "〞", "〟")
_BY_SHAPE = dict.fromkeys("“‘«‹", True) | dict.fromkeys("”’»›", False)
_ELISION = re.compile(r"(?:[stnk]|em|til|\d\d\w?)\b")  # as in 's avonds, or the '90s
_UNSPACED = re.compile(f"[{UNSPACED}，。：！？]")
_HEBREW = re.compile("[א-ת]{2}")
_HEBREW_PREFIX = re.compile(r"\b[בהוכלמש].[א-ת]{2}")  # An abbreviation has one letter after it.


class _Mark(NamedTuple):
    start: int
    end: int
    family: str
    opens: bool | None  # None if it closes a quotation that is open, and else opens one
    doubtful: bool  # It may be the apostrophe of a plural, as in "the students' union".


def quoted(text: Text) -> list[Stretch]:
    """The outermost quotations, with their marks. One that is never closed ends with its paragraph.

    A long quotation opens each of its paragraphs anew, so each of those is a stretch of its own.
    """
    marks = list(filter(None, (_classified(text, found) for found in _MARK.finditer(text.string))))
    found: list[Stretch] = []
    opened: list[_Mark] = []

    def give_up(first: int) -> None:
        for mark in opened[first:]:
            if mark.family != "single" or _leads(text, mark):
                found.append(Stretch(mark.start, text.paragraph(mark.start).end))
        del opened[first:]

    for k, mark in enumerate(marks):
        if opened and mark.start - opened[0].start > LONGEST:
            give_up(0)
        same = [depth for depth, each in enumerate(opened) if each.family == mark.family]
        if mark.opens or (mark.opens is None and not same):
            if same and mark.start == text.paragraph(mark.start).start:
                give_up(same[0])
            opened.append(mark)
        elif same and not (mark.doubtful and _closes_later(marks[k + 1 : k + 20])):
            found.append(Stretch(opened[same[-1]].start, mark.end))
            del opened[same[-1] :]
    give_up(0)
    outermost: list[Stretch] = []
    for stretch in sorted(found, key=lambda each: (each.start, -each.end)):
        if not outermost or stretch.start >= outermost[-1].end:
            outermost.append(stretch)
    return outermost


def _classified(text: Text, found: re.Match[str]) -> _Mark | None:
    """None for an apostrophe, or the mark inside a Hebrew abbreviation."""
    shape, (start, end) = found[0], found.span()
    before, after = text[start - 1, start] or " ", text[end, end + 1] or " "
    family = _FAMILIES.get(shape, "double")
    free_before = before.isspace() or before in "([–—:" or (before in "\"“„«'‘" and after.isalnum())
    free_after = after.isspace() or after in ",.;:!?)]،"
    opens: bool | None
    if shape in _ONLY_OPEN or shape in _ONLY_CLOSE:
        opens = shape in _ONLY_OPEN
    elif free_before != free_after:
        opens = free_before
    elif _UNSPACED.match(before) or _UNSPACED.match(after) or (free_before and shape in "«»‹›"):
        opens = _BY_SHAPE.get(shape)
    elif _HEBREW.fullmatch(before + after):
        if family == "single" or not _HEBREW_PREFIX.match(text.string, max(start - 1, 0)):
            return None
        opens = True
    elif family == "single":
        # In Korean, a particle follows the closing mark without a space.
        if free_before or (after.isalnum() and not "가" <= after <= "힣"):
            return None
        opens = False
    else:
        opens = None
    if opens and family == "single" and _ELISION.match(text.string, end):
        return None
    return _Mark(start, end, family, opens, family == "single" and before in "sxz" and after == " ")


def _leads(text: Text, mark: _Mark) -> bool:
    """A single mark that nothing closes is an apostrophe, unless it opens an utterance."""
    return mark.start == text.paragraph(mark.start).start or ":" in text[mark.start - 2, mark.start]


def _closes_later(marks: list[_Mark]) -> bool:
    """Whether a single mark that is no apostrophe closes the quotation before another opens."""
    sure = (mark for mark in marks if mark.family == "single" and not mark.doubtful)
    return next((mark.opens is False for mark in sure), False)
