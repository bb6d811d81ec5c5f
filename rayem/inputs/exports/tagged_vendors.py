"""The vendors whose HTML or XML says where each field is, as tables of XPath."""

from typing import NamedTuple

from rayem.inputs.exports.vendors import ACCESSION, CODES, LANGUAGES, RIGHTS, WORDS


class TaggedVendor(NamedTuple):
    name: str
    sign: str  # a pattern that shows, near the start of a file, that it is this vendor's
    articles: str
    columns: dict[str, str]  # What one of these finds is no part of the text.
    text: str


def _of_class(*names: str) -> str:
    return f".//*[re:test(@class, '(^| )({'|'.join(names)})( |$)')]"


def _row(code: str) -> str:
    return f".//tr[re:test(td[1], '^\\s*({code})\\s*$')]/td[2]"


def _line(pattern: str) -> str:
    return f"[re:test(., '(?x)^\\s*(?:{pattern})\\s*$')]"


_LENGTH, _TIME = f"div{_line(WORDS)}[1]", _line(r"\d\d?:\d\d.*")
FACTIVA = TaggedVendor(
    "factiva",
    sign=r"""class=["']article [a-z]{2,4}Article""",
    articles="//div[re:test(@class, '^article [a-z]+Article')]",
    columns={
        # With "Display options", each field is a row of a table, after its code.
        **{code.lower(): _row(code) for code in CODES.split()},
        "id": f"{_row('AN')} | *{_line(ACCESSION + '[A-Za-z0-9]{20,30}')}",
        # Otherwise the lines below the length come in a fixed order.
        "title": f"{_of_class('[a-z]+Headline')}[not(ancestor::td[../td/@class='index'])]",
        "section": "div[@id='hd' or *[contains(@class, 'Headline')]]/preceding-sibling::div",
        "byline": _of_class("author"),
        "length": _LENGTH,
        "published": f"{_LENGTH}/following-sibling::div[1]",
        "time": f"div{_TIME}",
        "site": f"{_LENGTH}/following-sibling::div[not(self::*{_TIME})][2]",
        "source_code": f"{_LENGTH}/following-sibling::div[not(self::*{_TIME})][3]",
        "language": f"div{_line(LANGUAGES)}",
        "copyright": f"div[not(p)][re:test(., '(?x){RIGHTS}')][preceding-sibling::div]"
        "[not(*[contains(@class, 'Headline')])]",
    },
    text=f"{_row('LP|TD')} | self::*[not(.//td[@class='index'])]"
    "//*[self::p or self::pre or self::table or self::ul or contains(@class, 'articleParagraph')]",
)

EUROPRESSE = TaggedVendor(
    "europresse",
    sign=r"""class=["'][^"'<>]*\b(?:DocPublicationName|docOcurrContainer)\b""",
    articles="//article[not(ancestor::article)]",
    columns={
        "site": _of_class("DocPublicationName"),
        "published": _of_class("DocHeader"),
        "title": _of_class("titreArticleVisu", "grandTitre")
        + f" | {_of_class('titreArticle')}[not({_of_class('titreArticleVisu', 'grandTitre')})]",
        "subtitle": _of_class("rdp__subtitle"),
        "section": _of_class("DocTitreSousSection"),
        "byline": f"{_of_class('docAuthors')} | header[not({_of_class('docAuthors')})]"
        "/*[@class='titreArticle']/following-sibling::*[1]",
        "notes": "aside",
        "copyright": "footer//small",
        "id": "(footer//text()[contains(., '·')])[last()]",
        "appeared_in": "section//p[starts-with(normalize-space(), 'Cet article est paru dans')]",
    },
    text=f"section | {_of_class('DocText', 'docOcurrContainer')}",
)

# The New York Times repeats an article's first paragraph in blocks of its own.
_LEAD = "contains(@class, 'lead_paragraph')"
_REPEATED = "contains({}, substring({}, 7, 30))".format(
    *(f"normalize-space(translate({at}, '\xa0', ' '))" for at in ("../*[@class='full_text']", "p"))
)
NITF = TaggedVendor(
    "nitf",
    sign=r"\A\s*(?:<[?!][^>]*>\s*)*+(?:<(?!html)[^>]*>[^<]*+){0,400}?<nitf[\s>]",
    articles="//nitf",
    columns={
        "title": "(.//hl1)[1] | self::*[not(.//hl1)]//title",
        "subtitle": ".//hedline/hl2",
        "id": ".//doc-id/@id-string",
        "published": "(.//pubdata/@date.publication | .//date.issue/@norm | .//story.date/@norm"
        " | .//date.release/@norm)[1]",
        "site": "(.//pubdata/@name | self::*[not(.//pubdata/@name)]//doc.copyright/@holder"
        " | self::*[not(.//pubdata/@name)]//distributor)[1]",
        "url": ".//pubdata/@ex-ref",
        "byline": "(.//byline)[1]",
        "dateline": ".//dateline",
        "abstract": ".//abstract",
        "subject": ".//classifier | .//keyword/@key",
        "lead": f".//block[{_LEAD}][{_REPEATED} or @class='online_lead_paragraph']"
        "[../block[@class='full_text']]"
        " | .//block[@class='full_text']/p[1][starts-with(., 'LEAD: ')]"
        "[contains(following-sibling::p[1], substring(., 7, 40))]",
        "caption": ".//media",
        "correction": ".//block[@class='correction_text']",
    },
    text=".//body.content",
)

TAGGED_VENDORS = (NITF, FACTIVA, EUROPRESSE)
