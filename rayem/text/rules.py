"""The annotator that needs no model: sentences and tokens, and no syntax."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from sys import intern

import regex
from sentencex import get_sentence_boundaries

from rayem.core.languages import base_language
from rayem.core.tokens import Tokens
from rayem.text import cues
from rayem.text.annotator import Words

# Tokens follow the English Universal Dependencies treebanks. In scripts without spaces between
# words, each ideograph or run of kana is a token. Each match takes the blanks after it along.
# Repeated groups are bounded, since the matcher keeps memory for each repeat.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|ll|re|ve))\b"
_TOKEN = regex.compile(
    rf"""(?:
      [A-Za-z]++(?=[ ,])
    | (?:https?://|www\.)[!-~]{{1,2000}}(?<![.,;:!?)\]>"'])
    | (?:\p{{Lu}}\.){{2,500}} | (?:[ei]\.[ge]|[ap]\.m|Mrs?|Ms|Dr|Prof|St|Jr|vs)\.
    | \d++(?:[.,:/]\d++){{1,500}}
    | (?<=\w){_CLITIC}
    | (?:(?!{_CLITIC}){_LETTER}){{1,1000}} (?:(?!{_CLITIC})['’&@]{_LETTER}++){{0,500}}
    | \p{{Hiragana}}+ | [\p{{Katakana}}ー]+ | \.{{2,}} | -{{2,}} | —+ | …+ | [!?]+ | `` | ''
    | [\U0001F1E6-\U0001F1FF]{{1,2}}  # a flag. For each one, \X would look back over all before it
    | \X
    )\s*""",
    regex.VERBOSE | regex.VERSION1,
)
# sentencex never ends a sentence inside quotes, which in news may run for a whole paragraph.
# It also takes № for a full stop, and panics on some blanks other than a space.
_QUOTES = re.compile(r'["“”„«»*№‘]|[^\S ]|’(?!\w)')
_BRACKET = re.compile(r"[()\[\]]")
_LONGEST_ASIDE = 400  # characters in brackets
# In German a number after a full stop may open a sentence, unless this is an abbreviation.
_GERMAN_NUMBER = regex.compile(
    r"(?<=\p{L}{2}\. )(?<!\b(?i:abb|abs|art|az|bd|ca|geb|gest|inkl|kap|max|min|mind|nr|rd|tab|tel"
    r"|ziff|jan|feb|febr|apr|aug|sep|sept|okt|nov|dez)\. )\d"
)
_GERMAN_ORDINAL = re.compile(r"\b(?:[aiAI]m|[Zz]u[mr]|[Vv]om|[Dd](?:e[mnrs]|ie|as)) \d{1,3}\.$")
_AFTER_TIME = re.compile(
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Eastern|Central|Pacific|[A-Z]{2,4}"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.? \d+|[A-Z]\w+ [Tt]ime)\b"
)
_CITED = re.compile(r"[(\[]\d{4}|[a-z]")
_WINDOW = 4000  # characters: on Chinese text, sentencex's time grows with the square of the length
_ITEM_NUMBER = re.compile(r"[\d.]{2,8}")
_INITIAL = re.compile(r"[A-Z]\.$")
_INITIALS = re.compile(r"[A-Z]\.[A-Z]\.$")
_OPENERS = "\"'“„«»‘([*"


class Rules:
    def __init__(self, lang: str) -> None:
        self._lang = lang

    def tokenize(self, paragraphs: Sequence[str]) -> Iterator[Words]:
        return map(self._words, paragraphs)

    def tag(self, documents: Sequence[Tokens]) -> None:
        for tokens in documents:  # All three stay blank, and one list saves a long text's memory.
            tokens.upos = tokens.relations = tokens.tags

    def _words(self, text: str) -> Words:
        content = text.lstrip()
        words = _TOKEN.findall(content)
        starts = array("i", accumulate(map(len, words), initial=len(text) - len(content)))[:-1]
        words = list(map(intern, map(str.rstrip, words)))  # a long text repeats its words
        return Words(words, starts, sentences(text, starts, self._lang))


def sentence_starts(text: str, lang: str) -> list[int]:
    """The offsets at which a paragraph's second and later sentences start."""
    found, lang = [0], base_language(lang)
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
    seen = _without_stray_brackets(_QUOTES.sub(" ", text))
    if lang == "de":
        seen = _GERMAN_NUMBER.sub("X", seen)
    for before, sentence in pairwise(get_sentence_boundaries(lang, seen)):
        content = sentence["text"].lstrip()
        if content and not _goes_on(before["text"], content, lang):
            yield _settled(text, sentence["end_index"] - len(content))


def _without_stray_brackets(text: str) -> str:
    """sentencex would end no sentence between a bracket that is never closed and a later one."""
    opened, stray = [], []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in "([":
            opened.append(bracket.start())
        elif opened and bracket.start() - (start := opened.pop()) > _LONGEST_ASIDE:
            stray.append(start)
    for start in stray + opened:
        text = f"{text[:start]} {text[start + 1 :]}"
    return text


def _goes_on(before: str, after: str, lang: str) -> bool:
    """Whether these two are one sentence after all."""
    if _INITIAL.search(before[-2:]):  # with no space after it: inside "Sino-U.S."
        return True
    if not any(map(str.isalnum, after)):  # a closing mark or an emoji is no sentence
        return True
    if after[0] in ":;,":
        return True
    before = before.strip()
    if before.endswith(("?", "!")):
        return after[0].islower()  # "Why?" he asked.
    if before.endswith(("]", "et al.")):  # Arden et al. [2011] found
        return bool(_CITED.match(after))
    if before[-4:].lower() in ("a.m.", "p.m."):
        return bool(_AFTER_TIME.match(after)) or after[0].islower()
    if lang == "de" and _GERMAN_ORDINAL.search(before[-10:]):  # im 19. Jahrhundert
        return True
    if lang == "en" and _INITIALS.search(before[-5:]):  # the U.S. Treasury
        return after.split(maxsplit=1)[0].lower().rstrip(",") not in cues.SENTENCE_OPENERS
    return bool(_ITEM_NUMBER.fullmatch(before))


def sentences(text: str, starts: Sequence[int], lang: str) -> list[int]:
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
