"""The exports of news databases, with a document for each article, and plain Word files."""

import html
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml.etree import strip_elements

from rayem.core.detection import detect
from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, Skipped
from rayem.core.languages import ENGLISH
from rayem.inputs import markup, streams
from rayem.inputs.columns import PAGE_COLUMNS, cell
from rayem.inputs.exports import articles, rtf, vendors, word
from rayem.inputs.exports.dates import iso_date
from rayem.inputs.exports.tagged_vendors import TAGGED_VENDORS, TaggedVendor
from rayem.inputs.file import File, Item, one_behind
from rayem.inputs.web import page

_MARKUP = re.compile(r"\s*<[?!a-zA-Z]")
_ID_LABEL = re.compile(f"^(?:{vendors.ACCESSION}|Numéro.*: )")
_HELD = {"id", "text", "author", "publication_date", *PAGE_COLUMNS}
_KEPT = {*vendors.ENGLISH, *vendors.TRANSLATED, *vendors.KEPT.split()}
# A weekday or a length that is in the language of the export's labels.
_NOT_ENGLISH = re.compile(r"(?i)^(?!\w+day)[^\W\d]{4,},? \d|wört|mots|pala[bv]ras|parole|слов")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:]]>|\Z)", re.DOTALL)


def vendor_of(head: str) -> vendors.Vendor | TaggedVendor | None:
    """The vendor whose export begins with this text, HTML or XML."""
    if _MARKUP.match(head):
        if tagged := next((each for each in TAGGED_VENDORS if re.search(each.sign, head)), None):
            return tagged
        if not any(hint in head for hint in vendors.HINTS):
            return None
        head = re.sub(r"(?i)<(?:/?p|/?div|br|/tr|/h\d)\b[^<>]*>", "\r", " ".join(head.split()))
        head = html.unescape(re.sub("<[^<>]*>", "", head))
    lines = "\n" + "\n".join(map(str.strip, head.replace("\xa0", " ").splitlines()))
    found = (v for v in vendors.VENDORS if articles.pattern(rf"\n(?:{v.sign})").search(lines))
    return next(found, None)


def read(file: File) -> Iterator[Item]:
    item = None
    for item in one_behind(_items(file)):
        yield item
    if item is None and articles.COVER in file.left_out:
        yield Skipped("export's list of articles")


def _items(file: File) -> Iterator[Item]:
    head, options, text = file.opening, file.options, None
    if head.startswith(("PK\3\4", "{\\rtf")):
        convert = word.docx_text if head[0] == "P" else rtf.rtf_text
        text = convert(streams.read_whole(file.stream, options), file)
    vendor = vendor_of(head if text is None else f".\n{text[: streams.HEAD]}")
    vendor = vendor or next((v for v in vendors.VENDORS if v.name == options.input_format), None)
    if vendor is None:
        yield Record(file.id, file.source, streams.checked(text or file.text(), options))
    elif isinstance(vendor, TaggedVendor) or (text is None and _MARKUP.match(head)):
        yield from _of_markup(vendor, file)
    else:
        lines = file.lines() if text is None else io.StringIO(text)
        for count, (line, fields, body) in enumerate(articles.of_lines(lines, vendor, file), 1):
            yield _record(line if text is None else count, fields, body, "text", file)


def _of_markup(vendor: vendors.Vendor | TaggedVendor, file: File) -> Iterator[Item]:
    text = page.decode(streams.read_whole(file.stream, file.options), file.options)
    whole = re.search(r"(?is)</(?:html|nitf|body)\s*>(?!.*?<(?:p|div|nitf|body|html)\b)", text)
    text = _CDATA.sub(lambda data: html.escape(data[1]), text)
    # Without their closing tags, files that were joined are one page.
    root = markup.parse(re.sub(r"(?i)</(?:body|html)\s*>", "", f"{text}<p>"))
    strip_elements(root, "script", "style", with_tail=False)
    found: Iterable[articles.Article]
    if isinstance(vendor, TaggedVendor):
        found, kind = list(articles.of_elements(root, vendor, file)), "markdown"
        found = found if whole else found[:-1]
    else:
        for line_break in root.xpath("//p//br"):
            line_break.tag, line_break.text = "span", rtf.BREAK
        text = "".join(f"{b}\n\n" for b in markup.blocks(root)).replace(rtf.BREAK, "\n")
        found, kind = articles.of_lines(io.StringIO(text), vendor, file), "text"
    for number, (_, fields, body) in enumerate(found, 1):
        yield _record(number, fields, body, kind, file)
    if not whole:
        raise ValueError("its last tags are not closed, as when a download breaks off")


def _record(
    number: int, fields: list[tuple[str, str]], text: str | None, kind: str, file: File
) -> Item:
    source = f"{file.source}:{number}"
    if text is None:
        return Rejection(source, source, "its fields are damaged, so its text cannot be found.")
    try:
        streams.checked("".join([*(value for _, value in fields), text]), file.options, number)
    except BadDocumentError as error:
        return Rejection(source, source, str(error))
    if not text.strip():
        return Skipped("article without a text")
    columns = _columns(fields) | {"text": text}
    columns["publication_date"], columns["published"] = columns["published"], _day(columns)
    id = cell(columns, file.options.id_column or "id") or source
    return Record(id, source, text, kind, title=columns["title"], columns=columns)


def _columns(fields: list[tuple[str, str]]) -> dict[str, Any]:
    """Each field under its own label, and under the name that it has for every vendor."""
    values: dict[str, dict[str, None]] = {}
    for name, value in fields:
        if value := " ".join(value.split()):
            values.setdefault(name, {})[value] = None
    columns: dict[str, Any] = {name: "; ".join(each) for name, each in values.items()}
    for name, labels in (*vendors.ENGLISH.items(), *vendors.TRANSLATED.items()):
        columns[name] = next(filter(None, map(columns.get, [name, *labels.split()])), None)
    columns["site"] = columns["site"] and columns["site"].partition(";")[0].strip()  # and its town
    columns["id"] = columns["id"] and _ID_LABEL.sub("", columns["id"])
    return columns


def other_fields(columns: dict[str, Any]) -> dict[str, str]:
    """What a tree keeps of an article's fields, besides the columns that all news has."""
    fields = {name: value for name, value in columns.items() if value and name not in _HELD}
    kept = {name: value for name, value in fields.items() if name in _KEPT}
    held = {columns.get(name) for name in (*kept, *_HELD)}  # A field may have two names.
    rest = [f"{name}: {value}" for name, value in fields.items() if value not in held]
    return kept | ({"other_fields": "\n".join(rest)} if rest else {})


def _day(columns: dict[str, Any]) -> str | None:
    """The month comes first only where both the labels and the article are in English."""
    line = columns["published"] or ""
    day_first, month_first = iso_date(line), iso_date(line, month_first=True)
    if day_first == month_first or not (day_first and month_first):
        return day_first or month_first
    translated = columns.keys() & " ".join(vendors.TRANSLATED.values()).split()
    if translated or _NOT_ENGLISH.search(f"{line} {columns['length']}"):
        return day_first
    language = columns["language"] or detect(columns["text"]) or ENGLISH
    return month_first if language[:2].lower() == ENGLISH else day_first
