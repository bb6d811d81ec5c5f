"""Finds the paragraphs and headings of raw text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

TITLE, HEADING = 1, 2  # ranks, where no marks give them
_HEADING_WIDTH, _TITLE_WIDTH = 80, 130  # characters
_WRAP_WIDTHS = range(30, 133)

_LINE = re.compile(r"([^\r\n\f\v\x85\u2028\u2029]*)(\r\n|.|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"""[.!?…。！？؟।][ "'”’»«“)\]」』）*_]{0,4}$""")
_MARKED_HEADING = re.compile(r"(#{1,6})[ \t]")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)])[ \t]+\S")
_NUMBERED = re.compile(r"(?:\d{1,2}\.)+\d{0,2} ")
_FRONT_MATTER = re.compile(r"---\s*?\n\w[\w-]*:.*?\n---[ \t]*\r?$", re.DOTALL | re.MULTILINE)


@dataclass(slots=True)
class Paragraph:
    start: int
    end: int
    rank: int = 0  # of a heading; 0 for body text


@dataclass(slots=True)
class _Line:
    start: int
    text: str  # without white space around it
    indent: int
    after_blank: bool


def paragraphs(text: str, mode: str = "auto", *, markdown: bool = False) -> list[Paragraph]:
    """`mode` is --paragraphs, or "edus" for lines that are EDUs with blank lines between groups."""
    matter = _FRONT_MATTER.match(text) if markdown else None
    lines = list(_lines(text, matter.end() if matter else 0))
    if not lines:
        return []
    if mode == "none":
        return [Paragraph(lines[0].start, len(text))]
    opens = _openings(lines, "blank" if markdown and mode == "auto" else mode)
    ranks = _marked_headings(lines, opens, markdown) if mode != "edus" else {}
    firsts = [k for k, opening in enumerate(opens) if opening]
    groups = list(pairwise([*firsts, len(lines)]))
    if not ranks:
        ranks = _unmarked_headings(lines, groups)
    return [
        Paragraph(lines[a].start, lines[b - 1].start + len(lines[b - 1].text), ranks.get(a, 0))
        for a, b in groups
    ]


def _lines(text: str, start: int) -> Iterator[_Line]:
    blank = True
    for match in _LINE.finditer(text, start):
        line = match[1]
        if content := line.strip():
            lead = len(line) - len(line.lstrip())
            yield _Line(match.start() + lead, content, len(line[:lead].expandtabs(4)), blank)
        blank = not content or match[2] in ("\f", "\u2029")


def _openings(lines: list[_Line], mode: str) -> list[bool]:
    """Which lines open a paragraph."""
    if mode == "line":
        return [True] * len(lines)
    opens = [line.after_blank for line in lines]
    inner = [k for k, opening in enumerate(opens) if not opening]
    if mode in ("blank", "edus") or not inner:
        return opens
    width = max(len(line.text) for line in lines)
    runs_on = [k for k in inner if _runs_on(lines[k - 1].text, lines[k].text, width)]
    # The margin is where continued sentences go on. A headline may stand left of it.
    margin = median(lines[k].indent for k in runs_on) if runs_on else _margin(lines, inner)
    indented = [k for k in inner if lines[k].indent > margin]
    finished = [k for k in inner if _SENTENCE_END.search(lines[k - 1].text[-6:])]
    wrapped = 5 * len(runs_on) > len(finished)
    if mode == "indent" or (indented and (wrapped or width <= _WRAP_WIDTHS[-1])):
        breaks = indented + [k for k in inner if lines[k - 1].indent < margin]
    elif wrapped:
        # With no other mark, a paragraph ends where a finished line leaves room for more.
        spaced = sum(opens) > 2 or width not in _WRAP_WIDTHS
        roomy = [k for k in finished if _room(lines[k - 1].text, lines[k].text, width) > 10]
        breaks = [] if spaced else roomy
    else:
        # Short lines between blank ones are sentences. Long lines are paragraphs in any case.
        body = sum(opens[k] for k in range(1, len(lines)) if _is_prose(lines[k - 1].text))
        if body and median(len(line.text) for line in lines) < 250:
            breaks = [k for k in inner if opens[k - 1] and _stands_alone(lines, k - 1, width)]
        else:
            breaks = inner
    if len(lines) > 1 and _stands_alone(lines, 0, width):
        breaks.append(1)
    breaks += [k for k in inner if _is_item(lines, k)]
    for k in breaks:
        opens[k] = True
    return opens


def _margin(lines: list[_Line], inner: list[int]) -> float:
    """Where no line runs on, any indent beyond the least opens a paragraph."""
    return min(lines[k].indent for k in inner)


def _room(line: str, following: str, width: int) -> int:
    """The columns that would be left if the next line's first word had gone on this one."""
    return width - len(line) - 1 - len(following.partition(" ")[0])


def _runs_on(line: str, following: str, width: int) -> bool:
    """Whether a sentence plainly continues over this line break."""
    if _SENTENCE_END.search(line[-6:]) or _ITEM.match(following):
        return False
    if following[0].islower() or line[-1] in ",，、":
        return True
    if " " not in following:  # a script without spaces or capitals fills its lines exactly
        return width >= 15 and len(line) >= width - 2 and not following[0].isascii()
    full = width in _WRAP_WIDTHS and _room(line, following, width) < 0
    return full and max(len(following) + 1, len(line)) <= width and not line.isupper()


def _is_prose(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-6:]))


def _is_item(lines: list[_Line], k: int) -> bool:
    """A wrapped line may start with a dash or a number too, so the line before must be done."""
    before = lines[k - 1].text
    done = before[-1] == ":" or _is_prose(before) or _ITEM.match(before)
    return bool(done and _ITEM.match(lines[k].text))


def _stands_alone(lines: list[_Line], k: int, width: int) -> bool:
    """Whether this line is a heading with its text directly below."""
    line, following = lines[k].text, lines[k + 1].text
    if not _may_head(line, _TITLE_WIDTH) or _is_prose(line) or following[0].islower():
        return False
    shouts = line.replace("&lt;", "").replace("&amp;", "").isupper() and not following.isupper()
    return shouts or _room(line, following, width) > width // 4


def _may_head(line: str, width: int) -> bool:
    if len(line) > width or line[-1] in ",;:，；：、" or line[0] in '-*+•|"“':
        return False
    return any(map(str.isalpha, line)) and not line[0].islower()


def _marked_headings(lines: list[_Line], opens: list[bool], markdown: bool) -> dict[int, int]:
    """The ranks that Markdown's marks give. A marked line becomes a paragraph of its own."""
    ranks = {}
    fenced = False
    for k, line in enumerate(lines):
        rank = 0
        if line.text.startswith(("```", "~~~")):
            opens[k] = not fenced
            fenced = not fenced
        elif fenced:
            opens[k] = False
        elif (mark := _MARKED_HEADING.match(line.text)) and (markdown or opens[k]):
            rank = ranks[k] = len(mark[1])
            opens[k] = True
        elif _UNDERLINE.fullmatch(line.text) and not line.after_blank and opens[k - 1]:
            if not _is_prose(lines[k - 1].text):
                rank = ranks[k - 1] = TITLE if line.text[0] == "=" else HEADING
            opens[k] = False
        elif markdown and _ITEM.match(line.text):
            opens[k] = True
        if rank and k + 1 < len(lines):
            opens[k + 1] = True
    return ranks


def _unmarked_headings(lines: list[_Line], groups: list[tuple[int, int]]) -> dict[int, int]:
    """A heading is a short line of its own that is no sentence, with prose soon after it."""
    ranks = {}
    prose_in = len(groups)  # paragraphs from here to the next that ends like a sentence
    for first, end in reversed(groups):
        line = lines[first].text
        prose_in += 1
        alone = end - first == 1 and end < len(lines)
        if first == 0:
            asks = line[-1] in "?？" and len(line) <= _HEADING_WIDTH and prose_in == 1
            shouts = line.isupper() and not lines[-1].text.isupper()
            if alone and _may_head(line, _TITLE_WIDTH) and (asks or shouts or not _is_prose(line)):
                ranks[0] = TITLE
        elif alone and prose_in <= 1 and not _is_prose(line) and _is_worded(line):
            ranks[first] = HEADING
        elif _is_prose(lines[end - 1].text) or lines[end - 1].text[-1] in ":：":
            prose_in = 0
        elif first in ranks:
            prose_in -= 1
    return ranks


def _is_worded(line: str) -> bool:
    """Short, and not a row of figures."""
    figures = sum(word[0].isdigit() for word in _NUMBERED.sub("", line, 1).split())
    return _may_head(line, _HEADING_WIDTH) and figures < 2 and "   " not in line
