"""The article in a web page, as a title and Markdown. In doubt, trafilatura finds it."""

import logging
import re
import warnings
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from rayem.core.document import Record
from rayem.core.errors import BadDocumentError, Rejection, Skipped
from rayem.inputs import markup
from rayem.inputs.markup import word_count
from rayem.inputs.web import walls
from rayem.inputs.web.furniture import is_furniture, length, tidy
from rayem.inputs.web.plain_body import plain_body
from rayem.options import InputOptions

_SITE_NAME = re.compile(r" [|–—·»-] [^|]{1,40}$")
# Before a condition, descendant:: finds what // does, and sooner.
_OWN_ADDRESS = (
    'string(descendant::link[@rel="canonical"]/@href'
    ' | descendant::meta[@property="og:url"]/@content)'
)
_SEEN = "body/descendant::text()[normalize-space()][not(parent::script or parent::style)]"
_NO_ARTICLE = Skipped("page without an article")
Facts = dict[str, str | None]  # what a page says of itself


def extract(page: Record, options: InputOptions) -> tuple[Record, Facts] | Rejection | Skipped:
    """The record of a page's article. A record that is no HTML comes back as it is."""
    if page.kind not in ("html", "fragment"):
        return page, {}
    left_out = Counter(page.left_out)
    try:
        if page.kind == "fragment":
            facts: Facts = {"text": markup.fragment_text(page.text, left_out)}
        else:
            blocks, facts = _article(page.text, page.columns.get("url"), left_out)
            if isinstance(blocks, Skipped):
                return blocks
            facts["text"] = "\n\n".join(blocks)
    except MemoryError:
        raise
    except BadDocumentError as error:
        return Rejection(page.id, page.source, str(error))
    except Exception as error:  # trafilatura's or lxml's, of any type
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        return Rejection(page.id, page.source, f"its article cannot be extracted: {cause}")
    columns = {
        name: facts.get(options.kept.get(name, name)) if value is None else value
        for name, value in page.columns.items()
    }
    text, title = facts["text"] or "", page.title or facts.get("title")
    columns |= dict.fromkeys(options.kept_text, text)  # The offsets point into the Markdown.
    found = replace(page, kind="markdown", text=text, title=title, columns=columns)
    return replace(found, left_out=dict(+left_out)), facts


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


def _article(
    html: str, url: str | None, left_out: Counter[str]
) -> tuple[list[str] | Skipped, Facts]:
    _trafilatura()
    from htmldate import find_date

    if (tree := markup.parse(html)) is None:
        return _NO_ARTICLE, {}
    url = url or tree.xpath(_OWN_ADDRESS).strip() or None
    published = find_date(tree, extensive_search=False, original_date=True, max_date="2200-01-01")
    title, headed = _title(tree), tree.find(".//h1") is not None
    seen, notices = word_count(*tree.xpath(_SEEN, smart_strings=False)), []
    # Most pages have a notice that never gets into their text, and looking for it takes time.
    if walls.may_be_in(blocks := _body(tree)):
        notices = walls.drop_notices(tree := markup.parse(html))
        blocks = _body(tree) if notices else blocks
    # The title may be the article's first heading too.
    blocks = [b for k, b in enumerate(blocks) if k > 2 or _words(b) != _words(title)]
    kept = walls.without_offer(blocks)
    notices += blocks[len(kept) :]
    while kept and kept[-1].startswith("#"):  # they head links or comments that were left out
        kept = kept[:-1]
    size = sum(map(len, kept))
    shown = kept if size > walls.SHORTEST else notices[:12]
    if size < walls.LONGEST and (wall := walls.wall_of(shown, 0.6 if shown is kept else 0)):
        return Skipped(f"{wall} wall"), {}
    left_out["consent notices and offers to subscribe"] += (offers := word_count(*notices))
    around = seen - offers - word_count(*kept, title * headed)
    left_out["menus, captions and other text around articles"] += max(around, 0)
    facts = {"url": url, "published": published, "title": title or None, "site": site_of(url)}
    return kept or _NO_ARTICLE, facts


def _body(tree: Any) -> list[str]:
    tidy(tree)
    if (body := plain_body(tree)) is None:
        # With its default format it would also write the text out, which is not used.
        found = _trafilatura().bare_extraction(
            tree, fast=True, include_comments=False, output_format="xml"
        )
        if not found:
            return []
        # Of a short article it makes one paragraph, with the title in it.
        if len(body := found.body) == 1:
            size = len("".join("".join(body.itertext()).split()))
            whole = tree.iter("article", "main", "body")
            body = next((element for element in whole if length(element) == size), body)
    return [block for block in markup.blocks(body) if not is_furniture(block)]


def _title(tree: Any) -> str:
    """The headline on the page that agrees with the declared title, since a logo is often an h1."""
    social = tree.find('.//meta[@property="og:title"][@content]')
    declared = (social is not None and social.get("content")) or tree.findtext(".//title") or ""
    declared = _SITE_NAME.sub("", " ".join(declared.split()))
    words = set(_words(declared))
    for heading in islice(tree.iter("h1"), 20):
        text = " ".join(heading.text_content().split())
        if text and 3 * len(words.intersection(_words(text))) >= len(words):
            return text
    return declared


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
