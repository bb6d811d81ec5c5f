"""Where sentences start: by sentencex, with what it gets wrong put right."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
from sentencex import get_sentence_boundaries

from rayem.core.languages import ENGLISH, base_language
from rayem.text import cues, full_stops
from rayem.text.layout import BLANKS

# sentencex never ends a sentence inside quotes, which in news may run for a whole paragraph.
# It also takes № for a full stop, and panics on some blanks other than a space.
_QUOTES = re.compile(rf'["“”„«»*№‘’{BLANKS}](?<!’(?=\w))')
# No word follows a mark that could end a sentence or open a list's item. Thai needs no such mark.
_ONE_SENTENCE = re.compile(
    r"""[\w ,'’‘"“”„«»%$£€/&–—،，、（）《》「」·\u064b-\u0652\u0900-\u0963\u200c-]*+\W*+"""
)
_BRACKET = re.compile(r"[()\[\]]")
_LONGEST_ASIDE = 400  # characters in brackets
_AFTER_TIME = re.compile(
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Eastern|Central|Pacific|[A-Z]{2,4}"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.? \d+|[A-Z]\w+ [Tt]ime)\b"
)
_CITED = re.compile(r"[(\[]\d{4}|[a-z]")
_WINDOW = 4000  # characters: on Chinese text, sentencex's time grows with the square of the length
_ITEM_NUMBER = re.compile(r"[\d.]{2,8}")
_INITIAL = re.compile(r"[A-Z]\.$")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof)\.$")
_INITIALS = re.compile(r"[A-Z]\.[A-Z]\.$")
# A sentence that ends inside its closing bracket, and one that opens with a figure after 。
_BRACKETED_END = regex.compile(r"[.?!](?<= \w+ [^\s(]*\w\w.)\)(?= +[(\[]?\p{Lu}\w*[^.])")
_AFTER_WIDE_STOP = re.compile(r"([。！？])\d")
_WIDE_DECIMAL = re.compile(r"．(?<=\d.)(?=\d)")
# Full stops after words that sentencex takes for abbreviations.
_AFTER_PLAIN_WORD = regex.compile(
    r"\.(?<=\b(?:[Mm]ay|sat|sun|wed|ill|miss|mass|wash|man|art|tab|me|no).)(?= +[A-Z][a-z ])"
)
_APOSTROPHE = re.compile(r"'(?:(?<!\w.)(?=\w)|(?<=\S.)(?!\w))")
_ELISION = re.compile(r"'(?:[stn]|em|tis|twas|til|cause|\d\d|\d0s)\b")
_EXCLAIMED = {f"{mark}{quote} " for mark in "?!" for quote in "”\"’'"}
_SPEECH_TAG = re.compile(
    r"(?!(?:He|She|They|It|We|I|The)\b)(?:[A-Z][\w.’'-]* ){1,3}"
    r"(?:ask|answer|shout|yell|exclaim|repl|cr|demand|wonder|whisper|add|scream|sa)(?:i?ed|i?e?s|id|ys)"
    r"(?: (?!that\b)\w+){0,3}[.,]"
)
_OPENERS = "\"'“„«»‘([*"


def sentence_starts(text: str, lang: str) -> list[int]:
    """The offsets at which a paragraph's second and later sentences start."""
    found, lang = [0], base_language(lang)
    offset = len(text) if lang != "th" and _ONE_SENTENCE.fullmatch(text) else 0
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
    if not seen.isascii():
        seen = _AFTER_WIDE_STOP.sub(r"\1X", _WIDE_DECIMAL.sub("0", seen))
    if lang == ENGLISH:
        seen = _without_stray_apostrophes(seen) if "'" in seen else seen
        seen = _AFTER_PLAIN_WORD.sub("!", seen)
    else:
        seen = full_stops.marked(seen, lang)
    if ")" in seen:
        seen = _BRACKETED_END.sub(lambda found: f"){found[0][0]}", seen)
    for before, sentence in pairwise(get_sentence_boundaries(lang, seen)):
        content = sentence["text"].lstrip()
        start = sentence["end_index"] - len(content)
        is_tag = text[max(start - 3, 0) : start] in _EXCLAIMED and _SPEECH_TAG.match(text, start)
        if content and not is_tag and not _goes_on(before["text"], content, lang):
            yield _settled(text, start, lang)


def _without_stray_apostrophes(text: str) -> str:
    """sentencex would take one, as in 's Gravenhage, for a quote that runs on to the next mark."""
    for mark, following in pairwise([*_APOSTROPHE.finditer(text), None]):
        assert mark
        opens = text[mark.end() : mark.end() + 1].isalnum()
        closed = following and not text[following.end() : following.end() + 1].isalnum()
        if opens and (not closed or _ELISION.match(text, mark.start())):
            text = f"{text[: mark.start()]} {text[mark.end() :]}"
    return text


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
    if _TITLE.search(before[-6:]):
        return True
    if before.endswith(("?", "!")):
        return after[0].islower()  # "Why?" he asked.
    if before.endswith(("]", "et al.")):  # Arden et al. [2011] found
        return bool(_CITED.match(after))
    if before[-4:].lower() in ("a.m.", "p.m."):
        return bool(_AFTER_TIME.match(after)) or after[0].islower()
    if lang == ENGLISH and _INITIALS.search(before[-5:]):  # the U.S. Treasury
        return after.split(maxsplit=1)[0].lower().rstrip(",") not in cues.SENTENCE_OPENERS
    return bool(_ITEM_NUMBER.fullmatch(before))


def sentences(text: str, starts: Sequence[int], lang: str) -> list[int]:
    """Of the tokens at these offsets, those that open a sentence."""
    found = {bisect_left(starts, start) for start in sentence_starts(text, lang)}
    return sorted((found | {0}) - {len(starts)})


def _settled(text: str, start: int, lang: str) -> int:
    """A sentence's start, moved back over the quotes that open it."""
    first = start
    if lang != "de" and start > 1 and text[start - 2] == "«" and text[start - 1].isspace():
        first -= 2  # French sets a space inside its guillemets.
    while first and text[first - 1] in _OPENERS:
        first -= 1
    spaced = first and text[first - 1].isspace()
    return first if spaced or text[first] in "“„" else start
