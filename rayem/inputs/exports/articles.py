"""An export's articles, told apart and divided into fields and text by its vendor's table."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any

from rayem.inputs import markup
from rayem.inputs.exports.tagged_vendors import TaggedVendor
from rayem.inputs.exports.vendors import COPYRIGHT, Vendor
from rayem.inputs.file import File
from rayem.inputs.streams import check_unpacked

COVER, NOTICE = "cover pages", "a vendor's labels and notices"
_TAIL_LINES = 400  # The fields below an article are looked for among so many.
_REGEX = {"re": "http://exslt.org/regular-expressions"}
# The number of its first line, its columns, and its text, which is None if it has no known layout.
Article = tuple[int, list[tuple[str, str]], str | None]


@cache
def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.MULTILINE | re.VERBOSE)


def of_lines(lines: Iterable[str], vendor: Vendor, file: File) -> Iterator[Article]:
    held: list[str] = []
    start, size = 1, 0
    for number, raw in chain(enumerate(lines, 1), [(0, "")]):
        line = raw.replace("\xa0", " ").replace("\ufeff", "")
        if notice := pattern(rf"\s*(?:{vendor.notice})").match(line.rstrip()):
            file.leave_out(NOTICE, notice[0])
            line = line[notice.end() :]
        bare = _bare(line)
        if held and (not raw or pattern(vendor.opens).fullmatch(bare)):
            yield from _divided(held, start, vendor, file, last=not raw)
            held, start, size = [], number, 0
        held += [re.sub(r"\r\n?", "\n", line)] * bool(bare or held)
        check_unpacked(size := size + len(line), file.options)
        if pattern(vendor.closes).fullmatch(bare):
            yield from _divided(held, start, vendor, file, last=False)
            held, start, size = [], number, 0


def _divided(
    lines: list[str], start: int, vendor: Vendor, file: File, *, last: bool
) -> Iterator[Article]:
    text = "".join(f"{_bare(line)}\n" for line in lines)
    if cover := next(filter(None, (pattern(each).match(text) for each in vendor.covers)), None):
        file.leave_out(COVER, cover[0])
        lines, text = lines[cover[0].count("\n") :], text[cover.end() :]
    if not re.search(r"\w", text):
        return
    head = next(filter(None, (pattern(each).match(text) for each in vendor.heads)), None)
    above = head.end() if head else 0
    near_end = len(text.rsplit("\n", _TAIL_LINES)[0]) * (text.count("\n") > _TAIL_LINES)
    tails = (pattern(f"^(?:{each})").search(text, max(above, near_end)) for each in vendor.tails)
    tail = next(filter(None, tails), None)
    if last and not (tail and pattern(vendor.ends).search("".join(lines))):
        raise ValueError("its last article has no end, as when a download breaks off")
    body = text[above : tail and tail.start()]
    if not head or pattern(rf"^(?:{vendor.sign})").search(body):  # The next one starts inside it.
        yield start, [], None
        return
    # The text keeps its indents, which may be all that shows its paragraphs.
    first = head[0].count("\n")
    indents = (line[: len(line) - len(line.lstrip(" \t"))] for line in lines[first:])
    fields = [*_fields(head, vendor, file), *(_fields(tail, vendor, file) if tail else ())]
    yield start, fields, "\n".join(map(str.__add__, indents, body.splitlines())).strip("\n")


def _fields(found: re.Match[str], vendor: Vendor, file: File) -> Iterator[tuple[str, str]]:
    columns = found.groupdict("")
    label = f"(?:{vendor.label}|(?={COPYRIGHT}))"
    line = f"(?:(?!{label}).++\\n)"
    field = pattern(rf"^({label})(?:\ *+\n++(?={line})|(?!\ *$))(.++\n{line}*+)")
    for name, value in field.findall(labelled := columns.pop("fields", "")):
        yield re.sub(r"\W+", "_", name.lower()).strip("_") or "copyright", value
    file.leave_out(NOTICE, field.sub("", labelled))
    yield from columns.items()


def _bare(line: str) -> str:
    """Without its indent, and without the mark of a heading in HTML."""
    return re.sub(r"^#+ ", "", " ".join(line.strip().splitlines()))


def of_elements(root: Any, vendor: TaggedVendor, file: File) -> Iterator[Article]:
    for number, article in enumerate(root.xpath(vendor.articles, namespaces=_REGEX), 1):
        found = [
            (name, each)
            for name, path in vendor.columns.items()
            for each in article.xpath(path, namespaces=_REGEX)
        ]
        fields = [(name, " ".join(_taken(each))) for name, each in found]
        blocks = [_taken(each) for each in article.xpath(vendor.text, namespaces=_REGEX)]
        file.leave_out(NOTICE, " ".join(_taken(article)))
        yield number, fields, "\n\n".join(chain(*blocks))
    file.leave_out(COVER, " ".join(_taken(root)))


def _taken(found: Any) -> list[str]:
    """The blocks of an element, which is then emptied, so that no word is used twice."""
    if isinstance(found, str):
        return [found]
    tail, found.tail = found.tail, None
    blocks = list(markup.blocks(found))
    for element in list(found.iter()):
        element.clear()
    found.tail = tail
    return blocks
