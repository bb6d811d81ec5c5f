"""The article in a web page, as a title and Markdown. In doubt, trafilatura finds it."""

import logging
import re
import warnings
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, Skipped
from rayem.inputs import markup
from rayem.inputs.furniture import is_furniture, tidy
from rayem.inputs.plain_body import plain_body
from rayem.options import InputOptions

_SITE_NAME = re.compile(r" [|–—·»-] [^|]{1,40}$")
_OWN_ADDRESS = 'string(//link[@rel="canonical"]/@href | //meta[@property="og:url"]/@content)'
Facts = dict[str, str | None]  # what a page says of itself


def extract(page: Record, options: InputOptions) -> tuple[Record, Facts] | Rejection | Skipped:
    """The record of a page's article. A record that is no HTML comes back as it is."""
    if page.kind not in ("html", "fragment"):
        return page, {}
    try:
        if page.kind == "fragment":
            text = "\n\n".join(markup.fragment_blocks(page.text))
            return replace(page, kind="markdown", text=text), {}
        blocks, facts = _article(page.text, page.columns.get("url"))
    except MemoryError:
        raise
    except BadDocumentError as error:
        return Rejection(page.id, page.source, str(error))
    except Exception as error:  # trafilatura's or lxml's, of any type
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        return Rejection(page.id, page.source, f"its article cannot be extracted: {cause}")
    while blocks and blocks[-1].startswith("#"):  # they head links or comments that were left out
        blocks.pop()
    if not blocks:
        return Skipped("page without an article")
    facts["text"] = text = "\n\n".join(blocks)
    columns = {
        name: facts.get(options.kept.get(name, name)) if value is None else value
        for name, value in page.columns.items()
    }
    title = page.title or facts["title"]
    return replace(page, kind="markdown", text=text, title=title, columns=columns), facts


def site_of(url: str | None) -> str | None:
    try:
        return (urlsplit(url or "").hostname or "").removeprefix("www.") or None
    except ValueError:
        return None


@cache
def _trafilatura() -> Any:
    for library in ("trafilatura", "htmldate"):
        logging.getLogger(library).setLevel(logging.CRITICAL)  # they log each empty page
    with warnings.catch_warnings(action="ignore"):  # about packages for downloading, unused here
        import trafilatura
    return trafilatura


def _article(html: str, url: str | None) -> tuple[list[str], Facts]:
    trafilatura = _trafilatura()
    from htmldate import find_date

    if (tree := markup.parse(html)) is None:
        return [], {}
    title = _title(tree)
    url = url or tree.xpath(_OWN_ADDRESS).strip() or None
    published = find_date(tree, extensive_search=False, original_date=True, max_date="2200-01-01")
    tidy(tree)
    if (body := plain_body(tree)) is None:
        # With its default format it would also write the text out, which is not used.
        found = trafilatura.bare_extraction(
            tree, fast=True, include_comments=False, output_format="xml"
        )
        body = found and found.body
    blocks = [] if body is None else [b for b in markup.blocks(body) if not is_furniture(b)]
    # The title may be the article's first heading too.
    repeats = [k for k, block in enumerate(blocks[:3]) if _words(block) == _words(title)]
    facts = {"url": url, "published": published, "title": title or None, "site": site_of(url)}
    return [block for k, block in enumerate(blocks) if k not in repeats], facts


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


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
