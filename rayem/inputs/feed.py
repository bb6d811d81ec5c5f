"""RSS and Atom: a document for each item, from its full content or else its summary."""

import html
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from lxml import etree

from rayem.core.document import Record
from rayem.core.errors import Rejection, Skipped
from rayem.inputs import markup
from rayem.inputs.article import site_of
from rayem.inputs.columns import cell
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_unpacked, too_large

_ATOM = "{http://www.w3.org/2005/Atom}"
_CONTENT, _DUBLIN = (
    "{http://purl.org/rss/1.0/modules/content/}",
    "{http://purl.org/dc/elements/1.1/}",
)


def read(file: File) -> Iterator[Item]:
    parser = etree.XMLPullParser(
        tag=("{*}item", "{*}entry"), resolve_entities=False, no_network=True, huge_tree=True
    )
    number = held = 0
    try:
        # Blogs often write blank lines before the XML declaration, which XML forbids.
        chunk = file.stream.read(1 << 16).removeprefix(b"\xef\xbb\xbf").lstrip()
        while chunk:
            check_unpacked(held := held + len(chunk), file.options)
            parser.feed(chunk)
            for _, item in parser.read_events():
                number, held = number + 1, 0
                yield _document(item, f"{file.source}:{number}", file)
                item.clear()
                del item.getparent()[: item.getparent().index(item)]
            chunk = file.stream.read(1 << 16)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise ValueError(f"it is not well-formed XML: {error.msg}") from None


def _document(item: Any, source: str, file: File) -> Item:
    own = item.tag.removesuffix(etree.QName(item).localname)  # the namespace of its fields

    def field(*names: str) -> Any:
        found = (item.find(name if name[0] == "{" else own + name) for name in names)
        return next(
            (e for e in found if e is not None and (len(e) or (e.text or "").strip())), None
        )

    def text(*names: str) -> str | None:
        return None if (found := field(*names)) is None else "".join(found.itertext()).strip()

    links = (
        e.get("href") for e in item.findall(own + "link") if e.get("rel") in (None, "alternate")
    )
    url, title = text("link") or next(links, None), field("title")
    columns = {
        "id": text("guid", "id") or url,
        "url": url,
        "published": _date(text("pubDate", "published", f"{_DUBLIN}date", "updated")),
        "title": None if title is None else " ".join(markup.fragment_blocks(_html(title))),
        "site": site_of(url),
        "author": text(f"{_DUBLIN}creator", "author"),
    }
    id = cell(columns, file.options.id_column or "id") or source
    for entity in item.iter(etree.Entity):
        return Rejection(id, source, f"rayem resolves no entities; write out {entity.text}")
    if (body := field(f"{_CONTENT}encoded", "content", "description", "summary")) is None:
        return Skipped("item without a text")
    content = _html(body)
    if len(content.encode()) > file.options.max_document_bytes:
        return Rejection(id, source, str(too_large(file.options)))
    return Record(id, source, content, "fragment", title=columns["title"], columns=columns)


def _html(element: Any) -> str:
    """Atom says whether a field is text, HTML or XHTML. RSS does not, and most of it is HTML."""
    text = element.text or ""
    if len(element) or (element.tag.startswith(_ATOM) and element.get("type", "text") == "text"):
        text = html.escape(text)
    return text + "".join(etree.tostring(child, encoding="unicode") for child in element)


def _date(text: str | None) -> str | None:
    for read_date in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return read_date(text or "").date().isoformat()
    return None
