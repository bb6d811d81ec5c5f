"""The annotator that needs no model: sentences and tokens, and no syntax."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from sys import intern

import numpy as np
import regex

from rayem.core.memo import Memo
from rayem.core.tokens import Tokens
from rayem.text.annotator import Words
from rayem.text.sentences import sentences

# Tokens follow the English Universal Dependencies treebanks. In scripts without spaces between
# words, each ideograph or run of kana is a token. Each match takes the blanks after it along.
# Repeated groups are bounded, since the matcher keeps memory for each repeat.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|ll|re|ve))\b"
# Catalan has l·l. In Korean, a particle follows a closing quotation mark with no space.
_JOINER = r"(?:['’](?!\p{Hangul})|[&@]|(?<=[lL])·(?=[lL]))"
# These only save time: the rules below would find the same tokens.
_COMMON = rf"""
      {_LETTER}{{1,1000}}+(?=,?[ ]) | [A-Za-z]{{1,1000}}+(?=[,"”);-]) | [a-z]{{4,1000}}+(?=\.)
    | [,."“”();](?=[ A-Za-z]) | [一-鿿、。，](?=[一-鿿、。，ぁ-ゖ]) | \p{{Hiragana}}+ |
"""
_TOKEN = regex.compile(
    rf"""(?:{_COMMON}
      (?:https?://|www\.)[!-~]{{1,2000}}(?<![.,;:!?)\]>"'])
    | (?:\p{{Lu}}\.){{2,500}} | (?:[ei]\.[ge]|[ap]\.m|Mrs?|Ms|Dr|Prof|St|Jr|vs)\.
    | (?:\p{{Thai}}{{1,3}}\.){{2,9}}
    | \d++(?:[.,:/．٫٬]\d++){{1,500}}
    | (?<=\w){_CLITIC}
    | [א-ת]{{1,50}}+(?:["“”״‘’'׳][א-ת]{{1,50}}+){{1,5}}׳?  # Hebrew acronyms and foreign sounds
    | (?:(?!{_CLITIC}){_LETTER}){{1,1000}} (?:(?!{_CLITIC}){_JOINER}{_LETTER}++){{0,500}}
    | \p{{Hiragana}}+ | [\p{{Katakana}}ー]+ | \.{{2,}} | -{{2,}} | —+ | …+ | [!?]+ | `` | ''
    | [\U0001F1E6-\U0001F1FF]{{1,2}}  # a flag. For each one, \X would look back over all before it
    | \X
    )\s*""",
    regex.VERBOSE | regex.VERSION1,
)
_BEFORE_HAN = "\u2e7f"  # Kana come later still.
_OPENS = b"|"


@Memo
def _tokens(run: str) -> tuple[tuple[str, ...], bytes]:
    """The tokens between two spaces, and a byte for each character that shows where they open."""
    is_word = len(run) <= 1000 and run.isalpha() and max(run) <= _BEFORE_HAN
    tokens = [f"{run} "] if is_word else _TOKEN.findall(f"{run} ".lstrip())
    marks = b"".join(map(_OPENS.ljust, map(len, tokens))).rjust(len(run) + 1)
    return tuple(map(intern, map(str.rstrip, tokens))), marks


class Rules:
    def __init__(self, lang: str) -> None:
        self._lang = lang

    def tokenize(self, paragraphs: Sequence[str]) -> Iterator[Words]:
        return map(self._words, paragraphs)

    def tag(self, documents: Sequence[Tokens]) -> list[Tokens]:
        # All three labels stay blank, and one list for them saves a long text's memory.
        blank = (tokens.without_syntax() for tokens in documents)
        return [replace(each, upos=each.tags, relations=each.tags) for each in blank]

    def _words(self, text: str) -> Words:
        runs = list(_tokens.of_each(text.split(" ")))
        words = [word for own, _ in runs for word in own]
        marks = np.frombuffer(b"".join([own for _, own in runs]), np.uint8)
        starts = array("i", (marks == _OPENS[0]).nonzero()[0].astype(np.intc).tobytes())
        return Words(words, starts, sentences(text, starts, self._lang))
