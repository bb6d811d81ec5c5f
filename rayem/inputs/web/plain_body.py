"""A quick way to a page's article, for the pages that leave no doubt of where it is.

That is the element which holds nine tenths of the page's paragraphs, and nothing but prose. Any
other page goes to trafilatura.
"""

from collections import Counter
from typing import Any

from rayem.inputs.web.furniture import length, mostly_links

SHARE, SHORTEST = 0.9, 1000  # of all the page's paragraphs, and in characters
_BLOCKS = {"p", "h2", "h3", "h4", "blockquote", "ul", "ol"}
_LONG = "p[string-length(normalize-space()) > 60]"
_DOUBTS = " | ".join(
    (
        "ancestor-or-self::*[parent::*/parent::*][contains(concat(@class, @id), 'comment')]",
        ".//*[@hidden or @aria-hidden = 'true' or contains(@style, 'none')][normalize-space()]",
        ".//*[self::script or self::noscript or self::figure or self::form][normalize-space()]",
        "text()[normalize-space()]",
        # The article may begin before this element, or go on after it.
        f"preceding::{_LONG}",
        f"following-sibling::*/descendant-or-self::{_LONG}",
    )
)


def plain_body(page: Any) -> Any:
    """The element that has nearly all of the page's paragraphs and nothing but prose, or None."""
    sizes: Counter[Any] = Counter()
    for paragraph in page.iter("p"):
        sizes[paragraph.getparent()] += length(paragraph)
    for body, size in sizes.most_common(1):
        enough = size >= max(SHORTEST, SHARE * sizes.total())
        if enough and all(map(_is_prose, body)) and not body.xpath(_DOUBTS):
            return body
    return None


def _is_prose(block: Any) -> bool:
    return (block.tag in _BLOCKS and not mostly_links(block)) or not length(block)
