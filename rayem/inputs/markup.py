"""From HTML to Markdown's paragraphs, headings, list items, table rows and code."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from lxml.etree import ElementDefaultClassLookup, ErrorLevels, fromstring, iterwalk, strip_elements
from lxml.html import HtmlElement, HTMLParser
from lxml.html.defs import tags

from rayem.core.errors import BadDocumentError

# The tags of HTML, and then those that NITF and trafilatura have in their place.
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "head"}
_ITEMS, _CELLS = {"li", "item"}, {"td", "th", "cell"}
_BREAKS = {"p", "div", "br", "hr", "ul", "ol", "dl", "dt", "dd", "blockquote", "table", "tr"}
_BREAKS |= {"section", "article", "header", "footer", "main", "aside", "figure", "center", "pre"}
_BREAKS |= {"hl2", "block", "lb", "list", "quote", "row", *_HEADINGS, *_ITEMS}
CAPTIONS = "pictures and their captions"
_LETTER = re.compile(r"\w")
_UNSEEN = ("script", "style", "figcaption", "iframe", "noscript", "template")

_PAGE = re.compile(r"\s*(?:<\?[^>]*>\s*)?<(?:!doctype html|html|head|body)[\s>]", re.I)
_OPENS_WITH_TAG = re.compile(
    r"\s*<(?:p|div|h[1-6]|ul|ol|article|section|span|figure|img|b|strong|em)(?:\s[^<>]*)?/?>", re.I
)
_OPENING = re.compile(r"<(?=[A-Za-z])(?:([\w:-]++)((?:[\s/][^<>]*+)?)>)?")
_TAG = re.compile(r"</(?:p|div|li|h[1-6]|a|b|i|em|strong)>|<(?:p|br ?/?)>|<a href=", re.I)


def kind_of(cell: str) -> str:
    """What a table's text column holds: a whole page, a fragment of one, or text."""
    if "<" not in cell:
        return "text"
    if _PAGE.match(cell):
        return "html"
    first = _TAG.search(cell)
    marked = _OPENS_WITH_TAG.match(cell) or (first and _TAG.search(cell, first.end()))
    return "fragment" if marked else "text"


def parse(html: str) -> Any:
    """The page's root, or None if it has no element. lxml would stop at a limit without a word."""
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # lxml.html would ask Python for an element's class each time that the element is touched.
    parser.set_element_class_lookup(ElementDefaultClassLookup(element=HtmlElement))
    root = fromstring(html.encode(errors="replace") or b" ", parser)
    for error in parser.error_log:
        if root is not None and error.level == ErrorLevels.FATAL:
            raise BadDocumentError(f"its HTML cannot be read to the end: {error.message.strip()}")
    return root


def fragment_text(html: str, left_out: Counter[str]) -> str:
    """All of its text but the captions, since a feed or a scraper has picked the article out."""
    closed = {name.lower() for name in re.findall(r"</([\w:-]+)", html)}

    def escaped(found: re.Match[str]) -> str:
        """A "<" that opens no tag is text, as in "r<g", "<ACME>" or "a<b and c>d"."""
        name, attributes = (found[1] or "").lower(), (found[2] or "").strip("/ ")
        plain_tag = (name in tags or name in closed) and (len(name) > 1 or not attributes)
        return found[0] if plain_tag or re.match(r".*=\s*\S", attributes) else f"&lt;{found[0][1:]}"

    html = _OPENING.sub(escaped, html)
    if not re.search(r"<(?:p|div|br|li)\b", html, re.I):  # Blank lines are then its only layout.
        html = re.sub(r"\n[^\S\n]*\n", "<br>", html)
    body = parse(f"<body>{re.sub(r'(?i)</(?:body|html)>', '', html)}").find("body")
    left_out[CAPTIONS] += word_count(*body.xpath(".//figcaption//text() | .//noscript//text()"))
    strip_elements(body, *_UNSEEN, with_tail=False)
    return "\n\n".join(blocks(body))


def word_count(*texts: str) -> int:
    """The runs of characters between white space, less those that are only marks."""
    runs = " ".join(texts).split()
    return len(runs) - sum(not _LETTER.search(run) for run in filterfalse(str.isalnum, runs))


def blocks(body: Any) -> Iterator[str]:
    pieces: list[str] = []
    mark = ""
    walk = iterwalk(body, ("start", "end"))
    for event, element in walk:
        tag = element.tag
        listing = tag in ("code", "pre") and "\n" in "".join(element.itertext()).strip()
        if tag in _BREAKS or listing or element is body:
            if text := " ".join("".join(pieces).split()).strip("| "):
                yield mark + text
                mark = ""
            pieces = []
        if event == "end":
            mark = "" if tag in _HEADINGS or tag in _ITEMS else mark
            pieces.append((" | " if tag in _CELLS else "") + (element.tail or ""))
        elif listing:
            yield "```\n" + "".join(element.itertext()).strip("\n") + "\n```"
            walk.skip_subtree()
        else:
            if tag in _HEADINGS:
                level = element.get("rend", tag)[1:]
                mark = "#" * (int(level) if level.isdigit() else 2) + " "
            mark = "- " if tag in _ITEMS else mark
            pieces.append(element.text or "")
