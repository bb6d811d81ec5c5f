"""Finds the paragraphs and headings of raw text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from rayem.core.text import composed

TITLE, HEADING = 1, 2  # ranks, where no marks give them
_HEADING_WIDTH, _TITLE_WIDTH = 80, 130  # characters
_SENTENCE_WIDTH = 250  # between blank lines, shorter lines are sentences and longer ones paragraphs
_WRAP_WIDTHS = range(30, 133)

# All white space but the plain space, as the inside of a character class.
BLANKS = r"\t-\r\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_BREAKS = r"\r\n\f\v\x85\u2028\u2029"
# A line, its end, and any blank lines after it.
_LINE = re.compile(rf"([^{_BREAKS}]*)(\r\n|.|\Z)(\s*[{_BREAKS}])?", re.DOTALL)
_SENTENCE_END = re.compile(r"""[.!?…。！？؟।][ "'”’»«“)\]」』）*_]{0,4}$""")
_MARKED_HEADING = re.compile(r"(#{1,6})[ \t]")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_ENTITY = re.compile(r"&\w+;")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)])[ \t]+\S")
_NUMBERED = re.compile(r"^(?:\d{1,2}\.)+\d{0,2} ")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_FRONT_MATTER = re.compile(r"---\s*?\n\w[\w-]*:.*?\n---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_FRONT_TITLE = re.compile(r"""^title:[ \t]*(["']?)([^\s>|].{0,300}?)\1[ \t\r]*$""", re.MULTILINE)


@dataclass(slots=True)
class Paragraph:
    start: int
    end: int
    rank: int = 0  # of a heading; 0 for body text
    code: bool = False  # a fenced block


@dataclass(slots=True)
class _Line:
    start: int
    end: int
    text: str  # without white space around it, and with its accents composed
    indent: int
    after_blank: bool


def paragraphs(text: str, mode: str = "auto", *, markdown: bool = False) -> list[Paragraph]:
    """`mode` is --paragraphs, or "edus" for lines that are EDUs with blank lines between groups."""
    lines = list(_lines(text, front_matter(text)[0] if markdown else 0))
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
        Paragraph(lines[a].start, lines[b - 1].end, ranks.get(a, 0), _is_fence(lines[a].text))
        for a, b in groups
    ]


def with_line_feeds(text: str) -> str:
    """Patterns end a line only at a line feed, so each lone carriage return becomes one."""
    return _LONE_RETURN.sub("\n", text)


def front_matter(text: str) -> tuple[int, Paragraph | None]:
    """Where a Markdown text's front matter ends, and the title in it."""
    if not (text.startswith("---") and (matter := _FRONT_MATTER.match(with_line_feeds(text)))):
        return 0, None
    title = _FRONT_TITLE.search(matter[0])
    return matter.end(), title and Paragraph(*title.span(2), TITLE)


def _is_fence(line: str) -> bool:
    return line.startswith("~~~") or (line.startswith("```") and "```" not in line.lstrip("`"))


def _lines(text: str, start: int) -> Iterator[_Line]:
    blank, broken_off = True, None  # the latter is an unfinished line before a page break
    for match in _LINE.finditer(text, start):
        line = match[1]
        if content := line.strip():
            lead = len(line) - len(line.lstrip())
            first, indent = match.start() + lead, len(line[:lead].expandtabs(4))
            if broken_off and (content[0].islower() or len(broken_off) > _HEADING_WIDTH // 2):
                blank = False
            yield _Line(first, first + len(content), composed(content), indent, blank)
        blank = not content or bool(match[3]) or match[2] in ("\f", "\u2029")
        broken_off = content if "\f" in match[0] and not _is_prose(content) else None


def _openings(lines: list[_Line], mode: str) -> list[bool]:
    """Which lines open a paragraph. A blank line opens one in every mode."""
    if mode == "line":
        return [True] * len(lines)
    opens = [line.after_blank for line in lines]
    inner = [k for k, opening in enumerate(opens) if not opening]
    if mode in ("blank", "edus") or not inner:
        return opens
    width = max(len(line.text) for line in lines)
    runs_on = {k for k in inner if _runs_on(lines[k - 1].text, lines[k].text, width)}
    finished = [k for k in inner if _is_prose(lines[k - 1].text)]
    wrapped = 5 * len(runs_on) > len(finished)
    breaks = _at_indents(lines, inner, runs_on)
    if mode == "auto" and not (breaks and (wrapped or width <= _WRAP_WIDTHS[-1])):
        spaced = sum(opens[k] and _is_prose(lines[k - 1].text) for k in range(1, len(lines)))
        if wrapped:
            # With no other mark, a paragraph ends where a finished line leaves room for more.
            roomy = [k for k in finished if _room(lines[k - 1].text, lines[k].text, width) > 5]
            breaks = [] if spaced or width not in _WRAP_WIDTHS else roomy
        elif spaced and median(len(line.text) for line in lines) < _SENTENCE_WIDTH:
            breaks = []
        else:
            breaks = list(inner)
    breaks += [k for k in inner if opens[k - 1] and _stands_alone(lines, k - 1, width)]
    breaks += [k for k in inner if _is_item(lines, k)]
    for k in breaks:
        opens[k] = True
    return opens


def _at_indents(lines: list[_Line], inner: list[int], runs_on: set[int]) -> list[int]:
    """The lines right of the margin, and the one below a headline that stands left of it."""
    indents = [line.indent for line in lines]
    margin = median(indents[k] for k in runs_on) if runs_on else min(indents[k] for k in inner)
    headline = not lines[1].text[0].islower() or _shouts(lines[0].text, lines[1].text)
    breaks = [1] if headline and indents[0] < margin else []
    for k in inner:
        before, line = lines[k - 1], lines[k]
        # A quotation's lines are all indented, and a list item's all but the first.
        goes_on = line.text[0].islower() or before.indent == line.indent or _ITEM.match(before.text)
        if line.indent > margin and not (k in runs_on and goes_on):
            breaks.append(k)
    return breaks


def _room(line: str, following: str, width: int) -> int:
    """The columns that would be left if the next line's first word had gone on this one."""
    return width - len(line) - 1 - len(following.partition(" ")[0])


def _runs_on(line: str, following: str, width: int) -> bool:
    """Whether a sentence plainly continues over this line break."""
    if _is_prose(line) or _ITEM.match(following):
        return False
    if following[0].islower() or line[-1] in ",，、":
        return True
    if " " not in following and not following[0].isascii():  # a script without spaces
        return width >= 15 and len(line) >= width - 2
    full = width in _WRAP_WIDTHS and _room(line, following, width) < 0
    return full and not _shouts(line, following)


def _shouts(line: str, following: str) -> bool:
    return _ENTITY.sub("", line).isupper() and not following.isupper()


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
    return _shouts(line, following) or _room(line, following, width) > width // 4


def _may_head(line: str, width: int) -> bool:
    if len(line) > width or line[-1] in ",;:，；：、" or line[0] in '-*+•|"“':
        return False
    return any(map(str.isalpha, line)) and not line[0].islower()


def _marked_headings(lines: list[_Line], opens: list[bool], markdown: bool) -> dict[int, int]:
    """The ranks that Markdown's marks give. A marked line becomes a paragraph of its own."""
    ranks = {}
    fenced = False
    for k, line in enumerate(lines):
        ends = False  # whether the next line opens a paragraph
        if _is_fence(line.text):
            opens[k] = not fenced
            fenced = not fenced
            ends = not fenced
        elif fenced:
            opens[k] = False
        elif (mark := _MARKED_HEADING.match(line.text)) and (markdown or opens[k]):
            ranks[k] = len(mark[1])
            opens[k] = ends = True
        elif _UNDERLINE.fullmatch(line.text) and not line.after_blank and opens[k - 1]:
            if not _is_prose(lines[k - 1].text):
                ranks[k - 1] = TITLE if line.text[0] == "=" else HEADING
            opens[k], ends = False, True
        elif markdown and _ITEM.match(line.text):
            opens[k] = True
        if ends and k + 1 < len(lines):
            opens[k + 1] = True
    return ranks


def _unmarked_headings(lines: list[_Line], groups: list[tuple[int, int]]) -> dict[int, int]:
    """A heading is a short line of its own that is no sentence, with prose below it."""
    ranks = {}
    if len(groups) > 1 and groups[0][1] == 1 and _may_head(line := lines[0].text, _TITLE_WIDTH):
        asks = line[-1] in "?？" and len(line) <= _HEADING_WIDTH
        if asks or _shouts(line, lines[-1].text) or not _is_prose(line):
            ranks[0] = TITLE
    run: list[tuple[int, int]] = []  # the paragraphs since the last prose
    for first, end in groups[1:]:
        last = lines[end - 1].text
        if not (_is_prose(last) or last[-1] in ":：" or len(last) > _TITLE_WIDTH):
            run.append((first, end))
            continue
        # More than two such lines in a row are a list or a table.
        if len(run) <= 2 and all(b - a == 1 and _is_worded(lines[a].text) for a, b in run):
            ranks |= {a: HEADING for a, _ in run}
        run = []
    return ranks


def _is_worded(line: str) -> bool:
    """Short, and not a row of figures."""
    figures = sum(word[0].isdigit() for word in _NUMBERED.sub("", line, 1).split())
    return _may_head(line, _HEADING_WIDTH) and figures < 2 and "   " not in line and line[0] != "("
