"""The annotator that needs no model: sentences and tokens, and no syntax."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import regex
from sentencex import get_sentence_boundaries

from rayem.annotate import cues
from rayem.annotate.annotator import Words
from rayem.core.tokens import Tokens

# Tokens follow the English Universal Dependencies treebanks. In scripts without spaces between
# words, each ideograph or run of kana is a token. Each match takes the blanks after it along.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|ll|re|ve))\b"
_TOKEN = regex.compile(
    rf"""(?:
      [A-Za-z]++(?=[ ,])
    | (?:https?://|www\.)[!-~]{{1,2000}}(?<![.,;:!?)\]>"'])
    | (?:\p{{Lu}}\.){{2,}} | (?:[ei]\.[ge]|[ap]\.m|Mrs?|Ms|Dr|Prof|St|Jr|vs)\.
    | \d++(?:[.,:/]\d++)+
    | (?<=\w){_CLITIC}
    | (?:(?!{_CLITIC}){_LETTER})+ (?:(?!{_CLITIC})['’&@]{_LETTER}++)*
    | \p{{Hiragana}}+ | [\p{{Katakana}}ー]+ | \.{{2,}} | -{{2,}} | —+ | …+ | [!?]+ | `` | ''
    | \X
    )\s*""",
    regex.VERBOSE | regex.VERSION1,
)
# sentencex never ends a sentence inside quotes, which in news may run for a whole paragraph.
# It also takes № for a full stop.
_QUOTES = re.compile('["“”„«»*№]')
_WINDOW = 4000  # characters: on Chinese text, sentencex's time grows with the square of the length
_ITEM_NUMBER = re.compile(r"[\d.]{2,8}")
_INITIAL = re.compile(r"[A-Z]\.$")
_INITIALS = re.compile(r"[A-Z]\.[A-Z]\.$")
_OPENERS = "\"'“„«»‘([*"


class Rules:
    def __init__(self, lang: str) -> None:
        self._lang = lang

    def tokenize(self, paragraphs: Sequence[str]) -> list[Words]:
        return [self._words(paragraph) for paragraph in paragraphs]

    def tag(self, documents: Sequence[Tokens]) -> None:
        pass

    def _words(self, text: str) -> Words:
        content = text.lstrip()
        pieces = _TOKEN.findall(content)
        starts = list(accumulate(map(len, pieces), initial=len(text) - len(content)))[:-1]
        return Words(list(map(str.rstrip, pieces)), starts, sentences(text, starts, self._lang))


def sentence_starts(text: str, lang: str) -> list[int]:
    """The offsets at which a paragraph's second and later sentences start."""
    found = [0]
    offset = 0
    while offset < len(text):
        end = offset + _WINDOW
        found += [offset + start for start in _starts_in(text[offset:end], lang)]
        if end >= len(text):
            break
        # The window's last sentence is cut short, so the next window starts with it.
        offset = found[-1] if found[-1] > offset else end - _WINDOW // 10
    return found[1:]


def _starts_in(text: str, lang: str) -> Iterator[int]:
    for before, sentence in pairwise(get_sentence_boundaries(lang, _QUOTES.sub(" ", text))):
        content = sentence["text"].lstrip()
        if content and not _goes_on(before["text"], content, lang):
            yield _settled(text, sentence["end_index"] - len(content))


def _goes_on(before: str, after: str, lang: str) -> bool:
    """Whether these two are one sentence after all."""
    if _INITIAL.search(before[-2:]):  # with no space after it: inside "Sino-U.S."
        return True
    if not any(map(str.isalnum, after)):  # a closing mark or an emoji is no sentence
        return True
    before = before.strip()
    if before.endswith(("?", "!")):
        return after[0].islower()  # "Why?" he asked.
    if lang == "en" and _INITIALS.search(before[-5:]):  # the U.S. Treasury
        return after.split(maxsplit=1)[0].lower().rstrip(",") not in cues.SENTENCE_OPENERS
    return bool(_ITEM_NUMBER.fullmatch(before))


def sentences(text: str, starts: list[int], lang: str) -> list[int]:
    """Of the tokens at these offsets, those that open a sentence."""
    found = {bisect_left(starts, start) for start in sentence_starts(text, lang)}
    return sorted((found | {0}) - {len(starts)})


def _settled(text: str, start: int) -> int:
    """A sentence's start, moved back over the quotes that open it."""
    first = start
    while first and text[first - 1] in _OPENERS:
        first -= 1
    spaced = first and text[first - 1].isspace()
    return first if spaced or text[first] in "“„" else start
