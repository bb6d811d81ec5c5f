"""Newswire in SGML, as Gigaword, TREC, Reuters-21578 and WikiExtractor write it: a tag a story.

These files are not well-formed XML, and their few tags do not nest, so patterns read them.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection
from rayem.inputs.columns import cell
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_unpacked, checked

_STORY_TAG = re.compile(r"(</?(?:DOC|REUTERS)(?:\s[^<>]*)?>)", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][\w.-]*(?:\s[^<>]*)?/?>|<[!?][^<>]*>")
_PARAGRAPH_TAG = re.compile(r"</?P(?:\s[^<>]*)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_ENTITY = re.compile(r"&#?\w+;")
_TREC_ENTITIES = {"&hyph;": "-", "&blank;": " ", "&UR;": "", "&LR;": "", "&QL;": "", "&MD;": "—"}
# Each column, and the tags that hold it in one collection or another.
_COLUMNS = {
    "id": "DOCNO",
    "title": "HEADLINE|HEAD|HL|TITLE|TI",
    "date": "DATE|DATE_TIME|DD",
    "dateline": "DATELINE",
    "byline": "BYLINE|AUTHOR",
    "topics": "TOPICS",
    "places": "PLACES",
}
_BODY = "LP|LEADPARA|TEXT"
_LOOSE_TEXT = 40  # characters of codes that a story of only a headline may have
_REUTERS_FIELD = re.compile(r"<(TITLE|DATELINE|AUTHOR)>[^<]*</\1>|&#[23];|\*{5,}|Blah blah blah\.")
_SIGN_OFF = re.compile(r"\n ?reuters?\s*(?=</BODY>)", re.IGNORECASE)


def read(file: File) -> Iterator[Item]:
    held: list[str] = []
    opening, start, size = "", 1, 0  # the open story's tag, and its first line
    for number, line in enumerate(file.lines(), 1):
        for k, piece in enumerate(_STORY_TAG.split(line)):
            if k % 2 == 0:
                size += len(piece)
                held += [piece] * (size - len(piece) <= file.options.max_document_bytes)
                check_unpacked(size * file.packed, file.options)
                continue
            source, content = f"{file.source}:{start}", "".join(held)
            if opening and piece[1] == "/":
                yield _story(opening, content, source, start, file)
            elif opening or _words(content):
                lacks = "has no </DOC>" if opening else "is outside any <DOC>"
                yield Rejection(source, source, f"the text up to line {number} {lacks}.")
            held, opening, start, size = [], "" if piece[1] == "/" else piece, number, 0
    if opening or _words("".join(held)):
        raise ValueError(f"the text from line {start} on is not between <DOC> and </DOC>")


def _story(opening: str, content: str, source: str, line: int, file: File) -> Record | Rejection:
    opening = opening.encode(errors="replace").decode()
    columns = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(opening)}
    try:
        checked(content, file.options, line)
    except BadDocumentError as error:
        return Rejection(columns.get("id") or source, source, str(error))
    for name, tags in _COLUMNS.items():
        if found := _words(" ".join(_elements(tags, content)).replace("</D><D>", ", ")):
            columns[name] = found
    bodies = list(_elements(_BODY, content)) or list(_elements("BODY", content))
    if "newid" in columns:  # Reuters-21578 has its title inside <TEXT>, and signs each story off.
        columns["id"] = columns["newid"]
        bodies = [_SIGN_OFF.sub("", _REUTERS_FIELD.sub("", body)) for body in bodies]
    elif (
        not bodies and "url" in columns
    ):  # WikiExtractor writes the title, then a paragraph a line.
        columns["title"] = _words(columns.get("title", ""))
        lines = list(filter(None, map(_words, content.splitlines())))
        bodies = ["<P>".join(["", *lines[lines[:1] == [columns["title"]] :]])]
    text = "\n\n".join(part for body in bodies for part in _paragraphs(body))
    id = cell(columns, file.options.id_column or "id") or source
    if not bodies and len(_words(content)) > sum(map(len, columns.values())) + _LOOSE_TEXT:
        return Rejection(id, source, "its text is in none of <TEXT>, <BODY> and <LEADPARA>.")
    if not text and "title" not in columns:
        return Rejection(id, source, "the story has no text between <TEXT> and </TEXT>.")
    if len(re.findall("<TEXT[ >]", content, re.I)) != len(re.findall("</TEXT>", content, re.I)):
        return Rejection(id, source, "its <TEXT> and </TEXT> tags do not match.")
    used = Counter(" ".join([text, *columns.values()]).replace(",", " ").split())
    others = Counter(_plain(content.replace("<", " <")).replace(",", " ").split()) - used
    file.left_out["tags of newswire other than its text"] += others.total()
    return Record(id, source, text, title=columns.get("title"), columns=columns | {"text": text})


def _elements(tags: str, content: str) -> Iterator[str]:
    """The content of each element that has one of these tags, and is inside no other such."""
    found = list(re.finditer(rf"<(/?)({tags})(?:\s[^<>]*)?>", content, re.IGNORECASE))
    name, start, closed = "", 0, {tag[2].upper(): tag.start() for tag in found if tag[1]}
    for tag in found:
        if tag[1] and tag[2].upper() == name:
            yield content[start : tag.start()]
            name = ""
        elif not tag[1] and closed.get(name, 0) <= start:
            name, start = tag[2].upper(), tag.end()


def _paragraphs(body: str) -> list[str]:
    """Without <P> tags, the lines stay as they are, since their indents show the paragraphs."""
    parts = _PARAGRAPH_TAG.split(body)
    found = map(_words, parts) if len(parts) > 1 else [_plain(body).strip("\r\n").rstrip()]
    return list(filter(None, found))


def _plain(text: str) -> str:
    def character(entity: re.Match[str]) -> str:
        return _TREC_ENTITIES.get(entity[0], html.unescape(entity[0]))

    return _ENTITY.sub(character, _TAG.sub("", text))


def _words(text: str) -> str:
    return " ".join(_plain(text).split())
