"""A quotation of several sentences becomes one unit with its attribution.

Parsers build each sentence's tree before they join sentences. So the quotation is recorded as one
sentence, still cut into its EDUs, and cannot be mixed with the text around it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import compress, count

from rayem.core.tokens import Tokens

_CLOSERS = {"“": "”", '"': '"', "„": "“”", "«": "»", "»": "«", "``": "''", "‘": "’", "「": "」"}
_MARKS = frozenset({*_CLOSERS, *_CLOSERS.values()})
_PAUSES = frozenset(",.!?…:，。！？：")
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
    text, opened, closers = tokens.text, None, ""
    marks = compress(count(), map(_MARKS.__contains__, tokens.words))
    for k in sorted({*marks, *tokens.paragraphs}):
        word = tokens.words[k]
        if opened is not None and k in tokens.paragraphs:
            yield opened, k
            opened = None
        if opened is None:
            start = tokens.starts[k]
            straight_and_closing = word == '"' and start and not text[start - 1].isspace()
            if word in _CLOSERS and not straight_and_closing:
                opened, closers = k, _CLOSERS[word]
        elif word in closers and (word != "’" or tokens.words[k - 1] in _PAUSES):
            yield opened, k + 1
            opened = None
    if opened is not None:
        yield opened, len(tokens.words)
