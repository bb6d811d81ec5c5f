"""Which sentences can stand alone in a summary, and how a long one is safely shortened."""

import re
from dataclasses import replace

from rayem.core.document import Edu
from rayem.core.nodes import Node, Span
from rayem.core.relations import relation_class
from rayem.extract.outline import Outline, ends_sentence

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # the characters of Japanese and Chinese

_QUOTE = re.compile('["“”„«»「」]')
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*]|（[^（）]*）")
# A closing clause such as ", which opened in May." With a comma, it may hold the main verb.
_CLOSING_CLAUSE = re.compile(
    r"(?:which|who|where|while|although|because|after|before|including) [^,;:()\"“”]*\."
)
_ESSENTIAL = ("attribution", "condition", "contingency")  # without these the claim changes
MIN_WORDS = 6  # of a sentence that has lost its closing clause


def count_words(text: str) -> int:
    """Words between spaces. In Chinese and Japanese, which have none, each character counts."""
    return len(re.sub(f"[{UNSPACED}]", r" \g<0>", text).split())


def standalone(outline: Outline) -> list[Span]:
    """The finished sentences of the body that are no quotation without its speaker.

    If there is none, as in a text with no punctuation, every sentence will do.
    """
    found, quoting = [], False
    for start, end in outline.body():
        text = outline.prose.text(start, end)
        began = quoting and start not in outline.prose.paragraphs
        parts = _QUOTE.split(text)
        quoting = began != (len(parts) % 2 == 0)
        unquoted = "".join(parts[::2])
        whole = ends_sentence(text) and count_words(text) > 2  # "Why?" and "He said." say nothing
        if whole and not (began or quoting) and any(map(str.isalpha, unquoted)):
            found.append((start, end))
    return found or outline.body() or outline.sentences


def shortened(outline: Outline, span: Span, satellites: dict[Span, Node]) -> dict[int, Edu]:
    """A sentence's EDUs by number, less its asides in brackets and an optional closing clause.

    The comma before a dropped clause becomes a full stop.
    """
    (start, end), edus = span, outline.prose.edus
    kept = {
        k: edus[k]
        for k in range(start, end)
        if k in (start, end - 1) or not _ASIDE.fullmatch(edus[k].text)
    }
    for cut in range(end - 1, start, -1):
        node, last = satellites.get((cut, end)), edus[cut - 1]
        if (
            node
            and last.text.endswith(",")
            and relation_class(node.relation or "") not in _ESSENTIAL
            and _CLOSING_CLAUSE.fullmatch(node.text)
            and len(outline.prose.text(start, cut).split()) >= MIN_WORDS
        ):
            kept[cut - 1] = replace(last, text=last.text[:-1] + ".")
            return {k: edu for k, edu in kept.items() if k < cut}
    return kept
