"""From HTML to Markdown's paragraphs, headings, list items, table rows and code."""

import re
from collections.abc import Iterator
from typing import Any

from rayem.core.errors import BadDocumentError

# The tags of HTML, and then those that trafilatura has in their place.
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "head"}
_ITEMS, _CELLS = {"li", "item"}, {"td", "th", "cell"}
_BREAKS = {"p", "div", "br", "hr", "ul", "ol", "dl", "dt", "dd", "blockquote", "table", "tr"}
_BREAKS |= {"section", "article", "lb", "list", "quote", "row", *_HEADINGS, *_ITEMS}
_UNSEEN = ("script", "style", "figcaption", "iframe", "noscript", "template")

_PAGE = re.compile(r"\s*(?:<\?[^>]*>\s*)?<(?:!doctype html|html|head|body)[\s>]", re.I)
_OPENS_WITH_TAG = re.compile(
    r"\s*<(?:p|div|h[1-6]|ul|ol|article|section|span|figure|img|b|strong|em)(?:\s[^<>]*)?/?>", re.I
)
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
    from lxml.etree import ElementDefaultClassLookup, ErrorLevels, fromstring
    from lxml.html import HtmlElement, HTMLParser

    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # lxml.html would ask Python for an element's class each time that the element is touched.
    parser.set_element_class_lookup(ElementDefaultClassLookup(element=HtmlElement))
    root = fromstring(html.encode(errors="replace") or b" ", parser)
    for error in parser.error_log:
        if root is not None and error.level == ErrorLevels.FATAL:
            raise BadDocumentError(f"its HTML cannot be read to the end: {error.message.strip()}")
    return root


def fragment_blocks(html: str) -> list[str]:
    """All of its text, since a feed or a scraper has picked the article out already."""
    from lxml.etree import strip_elements

    if not re.search(r"<(?:p|div|br|li)\b", html, re.I):  # Blank lines are then its only layout.
        html = re.sub(r"\n[^\S\n]*\n", "<br>", html)
    body = parse(f"<body>{html}").find("body")
    strip_elements(body, *_UNSEEN, with_tail=False)
    return list(blocks(body))


def blocks(body: Any) -> Iterator[str]:
    from lxml.etree import iterwalk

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
