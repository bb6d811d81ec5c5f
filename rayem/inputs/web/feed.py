"""RSS and Atom: a document for each item, from the fullest text that it has."""

import html
import re
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from rayem.core.document import Record
from rayem.core.errors import Rejection, Skipped
from rayem.inputs import markup
from rayem.inputs.columns import cell
from rayem.inputs.exports.dates import iso_date
from rayem.inputs.file import File, Item, one_behind
from rayem.inputs.streams import check_unpacked, text_stream, too_large
from rayem.inputs.web import page
from rayem.inputs.web.article import site_of

_TEXTS = ("encoded", "full-text", "fulltext", "content", "description", "summary")
_FOREIGN = re.compile("/mrss|itunes|^media:")  # Their titles and descriptions are of a picture.
_TO_ITEMS_END = re.compile(
    rb"(?:[^<]++|<!\[CDATA\[.*?]]>|<(?!!\[CDATA\[|/(?:\w+:)?(?:item|entry)\s*>))*+</[^>]*>", re.S
)
_FLAW = re.compile(
    r"""(?P<sound><!\[CDATA\[.*?(?:]]>|\Z) | <!--.*?(?:-->|\Z))
    | <(?P<name>description|title|\w+:(?:encoded|full-text))>  # with HTML that is not escaped
      (?P<html>(?:[^<]*+<(?!/(?P=name)>|!\[CDATA\[|(?P=name)>|/item>))++[^<]*+)</(?P=name)>
    | &(?P<entity>\#?\w{1,32};)? | ]]>
    | <(?![!?]|/?[^\W\d][\w:.-]*+(?:\s++[\w:.-]++\s*=\s*(?:"[^"<]*+"|'[^'<]*+'))*+\s*+/?>)""",
    re.DOTALL | re.VERBOSE,
)
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(file: File) -> Iterator[Item]:
    return one_behind(_items(file))


def _items(file: File) -> Iterator[Item]:
    # It recovers only so that a prefix may be undeclared. Any other error ends the file.
    parser = etree.XMLPullParser(
        encoding="utf-8", recover=True, resolve_entities=False, no_network=True, huge_tree=True
    )
    numbers, element, entities = count(1), None, []
    for piece in _pieces(file):
        if element is None:
            entities += [f"&{name};" for name in re.findall(r"<!ENTITY\s+(\w+)", piece)]
        parser.feed(_CONTROLS.sub(" ", _FLAW.sub(_mended, piece)).encode(errors="replace"))
        for error in parser.feed_error_log.filter_from_fatals():
            raise ValueError(f"it is not well-formed XML: {error.message}, in line {error.line}")
        for _, element in parser.read_events():
            if _is_item(element) and not any(map(_is_item, element.iterancestors())):
                yield _document(element, f"{file.source}:{next(numbers)}", entities, file)
                element.clear()
                if (earlier := element.getprevious()) is not None and _is_item(earlier):
                    earlier.getparent().remove(earlier)
    if element is None and not piece:
        return
    if element is None or element.getparent() is not None or not re.search(r"(?:^|>)\s*\Z", piece):
        raise ValueError("its last tags are not closed, as when a download breaks off")
    file.leave_out("a feed's own fields", " ".join(element.itertext()))


def _pieces(file: File) -> Iterator[str]:
    """The feed, cut after each item. A script may have gathered items of several encodings."""
    stream, held, label = file.stream, b"", None
    if file.options.encoding != "utf-8":
        stream = text_stream(stream, file.options)
    while chunk := stream.read(max(len(held), 1 << 16)):
        held += chunk if isinstance(chunk, bytes) else chunk.encode(errors="replace")
        if label is None:  # Blogs often write blank lines before the declaration, as XML forbids.
            held, label = held.removeprefix(b"\xef\xbb\xbf").lstrip(), page.declared(held) or ""
        position = 0
        while piece := _TO_ITEMS_END.match(held, position):
            yield page.decode(piece[0], label=label)
            position = piece.end()
        check_unpacked(len(held := held[position:]), file.options)
    yield page.decode(held, label=label)


def _mended(flaw: re.Match[str]) -> str:
    if name := flaw["name"]:
        return f"<{name}>{html.escape(flaw['html'])}</{name}>"
    character = html.unescape(flaw[0]) if flaw["entity"] else flaw[0]
    # HTML would also read the start of "&copyright;" as a character.
    return flaw["sound"] or html.escape(character if len(character) < 3 else flaw[0])


def _name(element: Any) -> str:
    tag = element.tag if isinstance(element.tag, str) else ""
    return "" if _FOREIGN.search(tag) else re.split("[}:]", tag)[-1].lower()


def _is_item(element: Any) -> bool:
    above = element.getparent()
    placed = above is None or _name(above) in ("channel", "feed", "rdf", "rss")
    return placed and _name(element) in ("item", "entry")


def _document(item: Any, source: str, entities: list[str], file: File) -> Item:
    columns: dict[str, Any] = {}
    texts: list[str] = []
    for field in item.iterchildren(etree.Element):
        name, words = _name(field), " ".join(" ".join(field.itertext()).split())
        if name in (*_TEXTS, "title") and re.search("text|html", field.get("type", "text")):
            words = markup.fragment_text(_html(field), file.left_out)
            texts += [words] * (name != "title")
        elif name == "link" and field.get("rel", "alternate") == "alternate":
            words = urljoin(field.base or "", link) if (link := field.get("href", words)) else ""
        elif not name or name == "content":
            file.leave_out(markup.CAPTIONS, words)
            continue
        if words:
            columns[name] = f"{columns[name]}; {words}" if name in columns else words

    def first(*names: str) -> str | None:
        return next((columns[name].partition("; ")[0] for name in names if name in columns), None)

    # An entry without an author has that of its source, or of its feed.
    names = (item.xpath(f"{at}/*[local-name()='author']/*[local-name()='name']") for at in ".*")
    inherited = item.xpath("../*[local-name()='author']/*[local-name()='name']")
    authors = "; ".join(name.text or "" for name in next(filter(None, names), inherited))
    url, text = first("link"), max(texts, key=len, default="")
    title = " ".join(columns.get("title", "").split()) or None
    columns |= {"id": first("guid", "id") or url, "url": url, "site": site_of(url), "text": text}
    columns["published"] = iso_date(first("pubdate", "published", "date", "updated") or "")
    columns |= {"title": title, "author": columns.get("creator") or authors or first("author")}
    id = cell(columns, file.options.id_column or "id") or source
    if len(text.encode()) > file.options.max_document_bytes:
        return Rejection(id, source, str(too_large(file.options)))
    for entity in filter(f"{title} {text}".__contains__, entities):
        return Rejection(id, source, f"rayem resolves no entities; write out {entity}")
    if not text:
        return Skipped("item without a text")
    return Record(id, source, text, "markdown", title=title, columns=columns)


def _html(field: Any) -> str:
    """Atom says whether a field is text, HTML or XHTML. RSS does not, and most of it is HTML."""
    text, children = field.text or "", (etree.tostring(e, encoding="unicode") for e in field)
    is_text = "/Atom}" in field.tag and field.get("type", "text") in ("text", "text/plain")
    inner = re.sub(r"(?<=<)\w+:|(?<=</)\w+:", "", "".join(children))
    return (html.escape(text) if is_text or len(field) else text) + inner
