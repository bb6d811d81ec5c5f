"""A quotation of several sentences becomes one unit with its attribution.

Parsers build each sentence's tree before they join sentences. So the quotation is recorded as one
sentence, still cut into its EDUs, and cannot be mixed with the text around it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import compress, count

from rayem.core.tokens import Tokens

_CLOSERS = {
    **dict.fromkeys("“”", "”"),  # Swedish and Finnish open with the closing marks.
    '"': '"',
    "„": '“”"',
    "«": "»",
    "»": "«»",
    "``": "''",
    "‘": "’",
    "「": "」",
}
_MARKS = frozenset({*_CLOSERS, *_CLOSERS.values()})
_LONGEST = 250  # tokens. A longer stretch is more likely a quotation mark that was never closed


def grouped(tokens: Tokens) -> list[int]:
    """The tokens that open a sentence, less those inside a quotation."""
    sentences, inside = tokens.sentences, set()
    for first, end in _quotations(tokens):
        if end - first <= _LONGEST:
            inside.update(sentences[bisect_right(sentences, first) : bisect_left(sentences, end)])
    return [start for start in sentences if start not in inside]


def _quotations(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """From each opening mark to after its closing one, or to the end of its paragraph."""
    words, opened, closers = tokens.words, None, ""
    marks = compress(count(), map(_MARKS.__contains__, words))
    for k in sorted({*marks, *tokens.paragraphs, len(words)}):
        if opened is not None and (k in tokens.paragraphs or k == len(words)):
            # A lone ‘ is too often an apostrophe, unless it stands where speech begins.
            if words[opened] != "‘" or opened in tokens.paragraphs or words[opened - 1] in ":,":
                yield opened, k
            opened = None
        word = words[k] if k < len(words) else " "
        if opened is None or word == words[opened] == "‘":
            if word in _CLOSERS and _can_open(word, tokens.text, tokens.starts[k]):
                opened, closers = k, _CLOSERS[word]
        elif word in closers and (word != "’" or not words[k - 1].endswith("s")):
            yield opened, k + 1  # After an s, ’ may be a genitive.
            opened = None


def _can_open(mark: str, text: str, start: int) -> bool:
    """A mark that closes quotations too opens one only between a space and a word."""
    after_space = not start or text[start - 1].isspace()
    if mark in "”»":
        return after_space and text[start + 1 : start + 2].isalnum()
    return after_space if mark == '"' else mark != "‘" or not text[start - 1 : start].isalpha()
