"""Text exports of LexisNexis and Nexis Uni: many articles in a file, each between its fields."""

import re
from collections.abc import Iterator

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.inputs.columns import cell
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_unpacked, checked

# An older export numbers each article at its top. One of Nexis Uni marks each one's end.
_NUMBER = r"(?:\d+ (?:of|de|van) \d+ DOCUMENT\w*|Do[ck]ument \d+ (?:of|von|de|van) \d+)"
_OPENS, _ENDS = re.compile(rf"\W*{_NUMBER}\s*"), re.compile(r"\s*End of Document\s*")
SIGN = re.compile(rf"^[ \t\f]*{_NUMBER}\s*$|^Length:\s\d+\swords\s.*^Body\s*$", re.M | re.S)

_FIELD = re.compile(r"([^\W\d][\w -]{1,30}?) ?:\s+(.*)", re.DOTALL)
_AT_THE_TOP = {"byline", "section", "length", "dateline", "highlight", "source", "autor", "rubrik"}
_AT_THE_TOP |= {"länge", "auteur", "rubrique", "longueur", "origine-depeche", "series", "edition"}
_LOAD_DATE = {"load-date", "update", "date-chargement"}
_AT_THE_END = {
    "language",
    "graphic",
    "publication-type",
    "document-type",
    "url",
    "subject",
    "notes",
}
_AT_THE_END |= {
    "correction",
    "correction-date",
    "contact",
    "sprache",
    "grafik",
    "langue",
    *_LOAD_DATE,
}
_COPYRIGHT = re.compile(r"\s*(?:Copyright|©)")
_CENTRED = 5  # blanks before a line of the masthead


def read(file: File) -> Iterator[Item]:
    lines: list[str] = []
    start, size, numbered = 1, 0, False
    for number, line in enumerate(file.lines(), 1):
        opens = bool(_OPENS.fullmatch(line))
        if not (opens or _ENDS.fullmatch(line)):
            check_unpacked(size := size + len(line), file.options)
            lines.append(line)
            continue
        if numbered or not opens:  # What stands before the first number is a cover page.
            yield _article("".join(lines), start, file)
        lines, start, size, numbered = [], number, 0, opens
    if (rest := "".join(lines)).strip() or numbered:
        if not (
            numbered
            and re.search(r"^(?:\s*Copyright|\s*©|LOAD-DATE|UPDATE|DATE-CHARGEMENT)", rest, re.M)
        ):
            raise ValueError(f"the article from line {start} on has no end")
        yield _article(rest, start, file)


def _article(text: str, line: int, file: File) -> Record | Rejection:
    source = f"{file.source}:{line}"
    try:
        text = checked(text, file.options, line).replace("\r\n", "\n").replace("\xa0", " ")
    except BadDocumentError as error:
        return Rejection(source, source, str(error))
    if len(parts := re.split(r"^Body *$", text, maxsplit=1, flags=re.M)) == 2:
        masthead, title, fields, body = _of_nexis_uni(*parts)
    else:
        masthead, title, fields, body = _of_lexisnexis(text)
    dates = (_date(each) for each in masthead[1:3])
    columns = fields | {"title": title, "site": next(iter(masthead), None), "text": body}
    columns["published"] = next(filter(None, dates), None)
    id = cell(columns, file.options.id_column or "id") or source
    return Record(id, source, body, title=title, columns=columns)


Parts = tuple[list[str], str | None, dict[str, str | None], str]  # masthead, title, fields, body


def _of_lexisnexis(text: str) -> Parts:
    blocks = [block.strip("\n") for block in re.split(r"\n[^\S\n]*\n", text) if block.strip()]
    names = [_name(block) if block.partition(":")[0].isupper() else None for block in blocks]
    first = next((k for k, name in enumerate(names[:8]) if name in _AT_THE_TOP), None)
    centred = 0
    while centred < (first or len(blocks)) and blocks[centred][:_CENTRED].isspace():
        centred += 1
    if centred == 0 and first:  # An editor has trimmed the lines.
        centred = min(2, first)
    first = start = centred + 1 if first is None else first
    while start < len(blocks) and names[start] in _AT_THE_TOP:
        start += 1
    end = next(
        (k for k in range(start, len(blocks)) if names[k] in _LOAD_DATE and k > len(blocks) - 20),
        len(blocks),
    )
    end = max((k for k in range(end, len(blocks)) if names[k] in _LOAD_DATE), default=end)
    while end > start and (
        names[end - 1] in _AT_THE_END - {"update"} or _COPYRIGHT.match(blocks[end - 1])
    ):
        end -= 1
    masthead = [line.strip() for block in blocks[:centred] for line in block.splitlines()]
    title = " ".join(" ".join(blocks[centred:first]).split()) or None
    return (
        masthead,
        title,
        _fields(blocks[first:start] + blocks[end:]),
        "\n\n".join(blocks[start:end]),
    )


def _of_nexis_uni(head: str, rest: str) -> Parts:
    title, *lines = [line.strip() for line in head.splitlines() if line.strip()] or [""]
    end = re.search(r"^(?:Graphic|Classification|Notes) *$|^Load-Date:", rest, re.MULTILINE)
    body, tail = (rest[: end.start()], rest[end.start() :]) if end else (rest, "")
    return lines, title or None, _fields(lines + tail.splitlines()), body.strip()


def _fields(blocks: list[str]) -> dict[str, str | None]:
    found = filter(None, map(_FIELD.fullmatch, blocks))
    return {field[1].lower().replace("-", "_"): " ".join(field[2].split()) for field in found}


def _name(block: str) -> str | None:
    return (field := _FIELD.match(block)) and field[1].lower()


def _date(line: str) -> str | None:
    """The date at a line's start, in any language. A weekday and an edition may follow its year."""
    from dateparser import parse

    until_year = re.match(r".{4,40}?\b\d{4}\b", line)
    found = until_year and parse(until_year[0], settings={"STRICT_PARSING": True})
    return found.date().isoformat() if found else None
