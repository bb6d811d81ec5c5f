"""What stands in and around a page's article without being part of it."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from lxml.etree import strip_elements, tostring

_CLASS = re.compile(
    r"caption|credit|byline|author-(?:bio|box|info)|newsletter|related|read-?(?:more|next|also)"
    r"|recirc|sharing|advert|subscribe|signup|timestamp"
    r"|(?<![a-z])(?:share|social|promo|ads?)(?![a-z])",
    re.IGNORECASE,
)
_LINE = re.compile(
    r"""(?:[-#]+\ )?\W{0,2}(?:
      (?:advertisement|advert|sponsored(?:\ content)?|anzeige|werbung|publicité|publicidad|реклама
        |share|tweet|print|comments?|(?:story|article)\ continues\ .*|continue\ reading.*)\W*$
    | share\ (?:this|on|via)\b.{0,40}$
    | (?:read\ (?:more|also|next)|also\ read|see\ also|related(?:\ \w+)?|more|watch|recommended
        |lire\ aussi|à\ lire\ aussi|lesen\ sie\ auch|mehr\ zum\ thema
        |lee\ también|читайте\ также)\ ?(?:[:|»>]|$)
    | (?:sign\ up|subscribe|get|like\ what)\b.*\b(?:newsletters?|inbox|mailing\ list)\b
    | (?:click|tap)\ here\b
    | follow\ .{1,50}\ on\ (?:twitter|facebook|instagram|x)\b
    | (?:photo(?:graph)?|image|picture)(?:\ (?:credit|caption|source|copyright))?\ ?:
    | (?-i:By(?:\ (?:[A-Z][\w.'’-]+,?|and)){2,8}$)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# With scripts, these are most of a page's bytes, which trafilatura would copy, and then drop.
_UNSEEN = "style svg link meta img source iframe select button input aside footer"
_PROSE = (
    "descendant::text()[string-length() > 60][string-length(normalize-space()) > 60]"
    "[not(parent::script or ancestor::a or ancestor::noscript)]"
)
_OUTSIDE_ASIDES = "descendant::p[not(ancestor::aside or ancestor::footer)][string-length() > 60][1]"
MAIN_SHARE, LEAST_PROSE = 0.6, 500  # of a page's prose, and in characters, to tell where it lies
LONGEST_LINE = 250  # characters
LONGEST_BOX = 1000


def tidy(page: Any) -> None:
    """Remove captions and boxes, and join the parts of a body that advertisements have split."""
    for script in page.iter("script"):
        if script.get("type") != "application/ld+json":  # That may hold the article.
            script.text = None
    only_asides = cache(lambda: not page.xpath(_OUTSIDE_ASIDES))
    for box in list(page.iter("aside", "nav")):
        if box.find(".//p") is None:
            box.drop_tree()
        elif box.tag == "aside" and (box.find(".//h1") is not None or only_asides()):
            box.tag = "div"  # It holds the article.
            box.attrib.clear()
    strip_elements(page, *_UNSEEN.split(), with_tail=False)
    _drop_menus(page)
    whole = sum(len(p.text_content()) for p in page.iter("p"))
    boxes = [
        element
        for element in page.iterfind("body//*")
        if element.tag == "figcaption"
        or (_marks_box(element.get("class"), element.get("id")) and _is_box(element, whole))
    ]
    for box in boxes:
        box.drop_tree()
    firsts: dict[tuple[Any, str], Any] = {}
    for part in page.xpath("descendant::div[@class and p] | descendant::section[@class and p]"):
        first = firsts.setdefault((part.getparent(), part.get("class")), part)
        if first is not part and first.getparent() is part.getparent():
            first.append(first.makeelement("br"))  # It takes the text that follows the first part.
            first[-1].tail, first.tail = first.tail, None
            while part.getparent() is not first:
                first.append(first.getnext())
            part.drop_tag()


def is_furniture(block: str) -> bool:
    return len(block) <= LONGEST_LINE and bool(_LINE.match(block))


def _drop_menus(page: Any) -> None:
    """On the way down to the article, remove the branches that have no prose and mostly links.

    They hold most of a page's elements, and trafilatura's time grows with their number.
    """
    own, prose = Counter[Any](), Counter[Any]()
    for text in page.xpath(_PROSE):
        own[text.getparent()] += len(text)
    for holder, size in own.items():
        for element in (holder, *holder.iterancestors()):
            prose[element] += size
    node = page.find("body")
    least = MAIN_SHARE * prose[node]
    while prose[node] >= LEAST_PROSE and node.tag != "article" and node.find("p") is None:
        main = max(node, key=prose.__getitem__, default=None)
        if prose[main] < least:
            return
        for branch in [child for child in node if not prose[child] and child.tag != "script"]:
            if mostly_links(branch):
                branch.drop_tree()
        node = main


def mostly_links(element: Any) -> bool:
    """Whether links hold at least half of its text. So they do where it has none."""
    half = length(element) / 2
    return any(links >= half for links in accumulate(map(length, element.iter("a")), initial=0))


def length(element: Any) -> int:
    """Its characters, without white space."""
    return len("".join(tostring(element, method="text", encoding=str, with_tail=False).split()))


@lru_cache(1 << 14)
def _marks_box(classes: str | None, id: str | None) -> bool:
    return bool(_CLASS.search(f"{classes} {id}"))


def _is_box(element: Any, whole: int) -> bool:
    """A wrapper around the article, or a link in a sentence, may have such a class too."""
    if element.getparent().tag == "p" and (element.getparent().text or element.tail or "").strip():
        return False
    if element.find(".//h1") is not None or element.find(".//blockquote") is not None:
        return False
    prose = sum(len(p.text_content()) for p in element.iter("p"))
    return prose <= min(LONGEST_BOX, whole / 4) and len(element.text_content()) <= max(
        whole / 2, LONGEST_LINE
    )
