"""The article in a web page, as a title and Markdown. trafilatura tells it from the rest."""

import logging
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from rayem.core.document import Record
from rayem.core.errors import Rejection, Skipped
from rayem.options import InputOptions

_SITE_NAME = re.compile(r" [|–—·»-] [^|]{1,40}$")
_BLOCKS = ("p", "head", "list", "item", "quote", "table", "row", "div")


def extract(page: Record, options: InputOptions) -> Record | Rejection | Skipped:
    """The record of a page's article. A record that is no page comes back as it is."""
    if page.kind != "html":
        return page
    try:
        title, blocks = _article(page.text)
    except MemoryError:
        raise
    except Exception as error:  # trafilatura's or lxml's, of any type
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        return Rejection(page.id, page.source, f"its article cannot be extracted: {cause}")
    while blocks and blocks[-1].startswith("#"):  # they head links or comments that were left out
        blocks.pop()
    if not blocks:
        return Skipped("page without an article")
    extracted = {"title": title or None, "text": "\n\n".join(blocks)}
    kept = {name: extracted[old] for name, old in options.kept.items() if old in extracted}
    return replace(page, kind="markdown", columns=page.columns | kept, **extracted)  # type: ignore[arg-type]


@cache
def _trafilatura() -> Any:
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # it logs each empty page
    with warnings.catch_warnings(action="ignore"):  # about packages for downloading, unused here
        import trafilatura
    return trafilatura


def _article(html: str) -> tuple[str, list[str]]:
    from lxml.html import HTMLParser, document_fromstring

    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    if not re.search(r"<\w|^\s*[^<\s]", html):  # lxml refuses a page with no element
        return "", []
    tree = document_fromstring(html.encode(errors="replace"), parser)
    title = _title(tree)
    found = _trafilatura().bare_extraction(tree, fast=True, include_comments=False)
    blocks = list(_blocks(found.body)) if found else []
    # The title may be the article's first heading too.
    repeats = [k for k, block in enumerate(blocks[:3]) if _words(block) == _words(title)]
    return title, [block for k, block in enumerate(blocks) if k not in repeats]


def _title(tree: Any) -> str:
    """The headline on the page that agrees with the declared title, since a logo is often an h1."""
    social = tree.xpath('string(//meta[@property="og:title"]/@content)')
    declared = _SITE_NAME.sub("", " ".join((social or tree.findtext(".//title") or "").split()))
    words = set(_words(declared))
    for heading in islice(tree.iter("h1"), 20):
        text = " ".join(heading.text_content().split())
        if text and 3 * len(words.intersection(_words(text))) >= len(words):
            return text
    return declared


def _blocks(body: Any) -> Iterator[str]:
    """Paragraphs, headings, list items, table rows and code, in order."""
    from lxml.etree import iterwalk

    pieces: list[str] = []
    mark = ""
    walk = iterwalk(body, ("start", "end"))
    for event, element in walk:
        tag = element.tag
        listing = tag == "code" and "\n" in "".join(element.itertext()).strip()
        if tag in _BLOCKS or tag == "lb" or listing or element is body:
            if text := " ".join("".join(pieces).split()).strip("| "):
                yield mark + text
                mark = ""
            pieces = []
        if event == "end":
            mark = "" if tag in ("head", "item") else mark
            pieces.append((" | " if tag == "cell" else "") + (element.tail or ""))
        elif listing:
            yield "```\n" + "".join(element.itertext()).strip("\n") + "\n```"
            walk.skip_subtree()
        else:
            if tag == "head":
                level = element.get("rend", "")[1:]
                mark = "#" * (int(level) if level.isdigit() else 2) + " "
            mark = "- " if tag == "item" else mark
            pieces.append(element.text or "")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
