"""What news and other published text does besides prose: datelines, credits, tickers and the like.

`with_labels` runs before tagging. `never_cut` overrules whoever cuts the EDUs.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

import regex

from rayem.core.tokens import Tokens
from rayem.text import cues
from rayem.text.layout import TITLE, Paragraph

Span = tuple[int, int]

_NAME = r"[\p{Lu}\d][\w.'’/&-]{0,30}+"
_DASH = r" ?(?:[—–]|--?) ?(?=[\p{Lu}\d\"“‘'])"
_DATELINE = regex.compile(
    rf"""(?:{_NAME},?\ ?){{0,8}}+ \((?:dpa|(?:{_NAME}\ ?){{1,3}}+)\) {_DASH.replace(" ", "[ ]")}
    | \p{{Lu}}{{3}}[\p{{Lu}}.'’ ]{{0,30}} (?:,(?:\ {_NAME}){{1,3}}){{0,3}}
      (?=\ ?[—–]|\ ?--|\ -\ ) {_DASH.replace(" ", "[ ]")}
    | (?:{_NAME},?\ ){{0,4}}+ \((?:AP|AFP|CNN|UPI|Reuters|Bloomberg|Xinhua)\)\ ?(?=[\p{{Lu}}"“])""",
    regex.VERBOSE,
)
_AGENCY = (
    r"(?:Getty Images|AP Photo|AFP|REUTERS|Reuters|EPA|Shutterstock|[Pp]hoto(?:graph)?|Credit)"
)
_BYLINE_OR_LABEL = regex.compile(
    rf"""(?:By|BY|Von|Por|Par|Door)\ (?:{_NAME},?\ ?|and\ |\|\ ){{2,12}}+(?:\ for\ .{{1,40}})?$
    | (?:(?:Photo(?:graph)?|Image|Picture|Video|Caption|Credit|Foto)s?\ ?(?::|by\ |caption|credit)
        | FILE(?:\ PHOTO)?\ ?[-—–:])""",
    regex.VERBOSE,
)
_ENDS_IN_CREDIT = regex.compile(
    rf""".*[.!?"”]\ ?(?: \([^()]{{0,60}}?{_AGENCY.replace(" ", "[ ]")}[^()]{{0,60}}\)
        | (?:Photo(?:graph)?|Credit|Image):\ [^.]{{3,60}} | REUTERS/[^.]{{3,60}} )\.?$""",
    regex.VERBOSE,
)
_CREDIT = regex.compile(
    r"\(?(?:(?:Additional r|R)eporting|Writing|Editing|Compiled|Edited) by "
    r"|©|[Cc]opyright .{0,40}\d{4}"
    r"|.* contributed(?: reporting.*| to this (?:report|story|article).*|\.)$"
)
_FOOTNOTES = (
    r"(?:\[(?:\d{1,4}(?:[,–-] ?\d{1,4}){0,9}|[a-z]|note \d{1,3}|citation needed)\] ?){1,30}+"
)
_FOOTNOTE = regex.compile(_FOOTNOTES)
_INLINE = regex.compile(
    rf"""(?=[\[(,<])(?:{_FOOTNOTES.replace(" ", "[ ]")}
    | \([RDI](?:(?:[-–]|,\ ?)\p{{Lu}}[\w. ]{{0,20}})?\)       # a party: (R), (D-Ohio)
    | ,\ [RDI]-\p{{Lu}}[\w. ]{{1,20}},                        # the same, as the AP writes it
    | \((?:\p{{Lu}}[\w ]{{1,20}}:\ ?[A-Z\d][A-Z\d.]{{0,9}}(?:[;,]\ ?)?){{1,4}}\)  # (NYSE: HRL)
    | \(@\w{{1,30}}\)                                       # an account on a social network
    | \([A-Z\d]{{1,6}}\.[A-Z]{{1,2}}\) | <[A-Z\d.]{{1,9}}>    # tickers as Reuters writes them
    )""",
    regex.VERBOSE,
)
_OPENS_CLAUSE = cues.SUBORDINATORS | cues.RELATIVES | {"but"}
_LONGEST_LABEL = 400  # characters of a caption or credit
_LONGEST_HEADLINE = 130
_DATELINE_WITHIN = 6  # paragraphs from the top
_CREDITS_WITHIN = 4  # paragraphs from the end


def with_labels(tokens: Tokens, paragraphs: list[Paragraph]) -> tuple[Tokens, list[Span]]:
    """The tokens with each label as one sentence, and the stretches that must be one EDU each.

    A dateline, byline or caption loses its punctuation tokens, though not its text. Like a
    heading, it then has no end mark, from which parsers learn that it is no statement.
    """
    whole: list[Span] = []
    sentences, unseen = set(tokens.sentences), set()
    for (start, end), introduces in _labels(tokens.text, paragraphs):
        first, last = _tokens_in(tokens, start, end)
        words = [k for k in range(first, last) if tokens.words[k][-1].isalnum()]
        if words and first < last:
            whole.append((start, end))
            sentences -= {*range(first + 1, last)}
            sentences |= {last}
            unseen |= {*range(words[-1] + 1, last)} if introduces else set()
    for match in _FOOTNOTE.finditer(tokens.text) if "[" in tokens.text else ():
        first, last = _tokens_in(tokens, *match.span())
        if first not in tokens.paragraphs and (
            opened := sentences.intersection(range(first, last))
        ):
            sentences -= opened
            follows = tokens.words[last : last + 1]
            sentences |= {last} if follows and not follows[0][0].islower() else set()
    return replace(tokens, sentences=sorted(sentences - {len(tokens.words)})).without(unseen), whole


def never_cut(tokens: Tokens, whole: list[Span]) -> set[int]:
    """The tokens inside labels and code, and those around a ticker, party or footnote mark."""
    found: set[int] = set()
    for match in _INLINE.finditer(tokens.text):
        first, last = _tokens_in(tokens, *match.span())
        while last < len(tokens.words) and tokens.words[last] in cues.COMMAS:
            last += 1
        stays = "".join(tokens.words[last : last + 1]).lower() in _OPENS_CLAUSE
        found.update(range(first, last + (not stays)))
    found.difference_update(tokens.sentences, [len(tokens.words)])
    for span in whole:
        first, last = _tokens_in(tokens, *span)
        found.update(range(first + 1, last))
    return found


def is_label(paragraph: str) -> bool:
    """Whether it is a byline, a caption or a credit."""
    short = len(paragraph) <= _LONGEST_LABEL
    return short and (_is_byline_or_caption(paragraph) or bool(_CREDIT.match(paragraph)))


def _is_byline_or_caption(paragraph: str) -> bool:
    may_credit = ")" in paragraph[-3:] or ": " in paragraph or "REUTERS/" in paragraph
    return bool(
        _BYLINE_OR_LABEL.match(paragraph) or (may_credit and _ENDS_IN_CREDIT.match(paragraph))
    )


def _labels(text: str, paragraphs: list[Paragraph]) -> Iterator[tuple[Span, bool]]:
    """Each stretch that is no prose, and whether it introduces what follows."""
    for k, paragraph in enumerate(paragraphs):
        start, end = span = paragraph.start, paragraph.end
        short = end - start <= _LONGEST_LABEL
        closing = short and k and k >= len(paragraphs) - _CREDITS_WITHIN
        headline = paragraph.rank == TITLE and end - start <= _LONGEST_HEADLINE
        if paragraph.code or headline or (closing and _CREDIT.match(text, *span)):
            yield span, False
        elif short and len(paragraphs) > 1 and _is_byline_or_caption(text[start:end]):
            yield span, True
        elif k < _DATELINE_WITHIN and not paragraph.rank and (at := _DATELINE.match(text, *span)):
            yield (start, at.end()), True


def _tokens_in(tokens: Tokens, start: int, end: int) -> Span:
    return bisect_left(tokens.starts, start), bisect_left(tokens.starts, end)
