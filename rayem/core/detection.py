"""Telling a text's language: by its commonest words if it is English, and else by py3langid."""

from functools import cache
from typing import Any

import regex

from rayem.core.languages import ENGLISH, base_language
from rayem.core.text import composed

UNDETERMINED = "und"
SAMPLE = 2000  # characters that decide a text's language
_GLANCE = 240  # They are tried first, and are enough if the identifier is `_SURE` of them.
_PIECES = 8  # A sample is spread over the text, which may quote another language at length.
_SURE, _LIKELY = 0.9, 0.2
_ENGLISH_ODDS = 0.3  # of the likeliest language's probability, from which English is preferred

_ADDRESS = regex.compile(r"(?:https?://|www\.)[!-~]+")
# Cyrillic and Greek text may have Latin letters that look the same, such as o, inside its words.
_LATIN = regex.compile(
    r"(?<![\p{Latin}\p{Cyrillic}\p{Greek}])\p{Latin}++(?![\p{Cyrillic}\p{Greek}])"
)
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}\p{Common}]")
# Where words have no spaces between them, two characters count as a word.
_OTHER_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\W\d\p{Latin}]{2,10}")
_NAME_WEIGHT = 0.25  # Any language has names in Latin letters, so they say little of the script.

_COMMONEST = {"the", "and", "of", "that", "with", "from", "have", "has", "been", "said", "it", "by"}
_FEWEST_WORDS, _ENGLISH_SHARE = 25, 0.1

# Text that the identifier gives to these close relatives is nearly always in the major language.
_DIALECTS = "an ary arz ext gcf gcr grc hbo lij ltg pcm sdh uzs vec vo wa wuu yue"
# A few words may fit two relatives, and the one that is far more often written then wins.
_WEIGHTS = dict.fromkeys(("af", "fy", "gl", "lb", "ms", "nn", "oc"), 0.4)
# It takes Serbian in Latin letters for Bosnian or Croatian, which have (i)je where Serbian has e.
_SERBIAN = regex.compile(r"\b(?:pre|posle|gde|vreme|dve|deo|uvek|predsedn\w+|mes(?:t|ec)\w+)\b")
_NOT_SERBIAN = regex.compile(r"\b(?:[prsdvmlcb]{1,3}i?je\w+|prije|poslije|gdje|dvije|dio)\b")
_NO_LANGUAGE = "zxx"  # figures, tables and code


def detect(text: str) -> str | None:
    """The code of the text's main language.

    If the text tells too little, that is None for Latin letters, and `und` for any other script.
    """
    if _is_plainly_english(_sample(text, SAMPLE)):
        return ENGLISH
    for size in (_GLANCE, SAMPLE):
        sample, is_latin = _in_main_script(composed(_ADDRESS.sub(" ", _sample(text, size))))
        probabilities = dict(_identifier().rank(sample))
        best = max(probabilities, key=lambda code: probabilities[code] * _WEIGHTS.get(code, 1))
        probability = probabilities[best]
        if (probability >= _SURE and best != _NO_LANGUAGE) or len(text) <= size:
            break
    if best in ("bs", "hr") and len(_SERBIAN.findall(sample)) > len(_NOT_SERBIAN.findall(sample)):
        return "sr"
    unsure = best == _NO_LANGUAGE or max(probabilities.values()) < _LIKELY
    if not is_latin:
        return UNDETERMINED if unsure or best == ENGLISH else base_language(best)
    if unsure or (best != ENGLISH and probabilities[ENGLISH] > _ENGLISH_ODDS * probability):
        return None
    return base_language(best)


def _sample(text: str, size: int) -> str:
    piece = size // _PIECES
    starts = range(0, len(text), max(len(text) // _PIECES, piece))
    return "".join(text[k : k + piece] for k in starts)


def _is_plainly_english(sample: str) -> bool:
    """This is ten times as fast as the identifier, and saves the second that it takes to load."""
    words = sample.split()
    common = sum(map(_COMMONEST.__contains__, words))
    is_latin = 10 * len(sample.encode("ascii", "ignore")) > 9 * len(sample)
    return is_latin and len(words) >= _FEWEST_WORDS and common >= _ENGLISH_SHARE * len(words)


def _in_main_script(sample: str) -> tuple[str, bool]:
    """The sample with only its Latin words, or with only the others, and whether it is Latin."""
    if not _NOT_LATIN.search(sample):
        return sample, True
    latin = sum(1 if word.islower() else _NAME_WEIGHT for word in _LATIN.findall(sample))
    if len(_OTHER_WORD.findall(sample)) >= latin:
        return _LATIN.sub("", sample), False
    return _NOT_LATIN.sub("", sample), True


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    found = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    found.set_languages(set(found.labels) - set(_DIALECTS.split()))
    found.nb_ptc = found.nb_ptc.copy("C")  # That left it by columns, and it is read by rows.
    return found
