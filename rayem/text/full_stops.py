"""Which full stops surely end a sentence and which surely do not, in languages other than English.

sentencex knows few of their abbreviations and none of their ordinals. It is shown the text with
each sure end as "!" and each other sure case as a blank, and decides the rest.
"""

import re

import regex

from rayem.text.abbreviations import Lists, lists_of
from rayem.text.cues import word_set

# These languages write an ordinal as a number with a full stop: 17. mai, der 100. Geburtstag.
_DOTTED_ORDINALS = word_set("bs cs da de et eu fi fo hr hu is lb lv nn no pl sk sl sr tr")
_ORDINAL = re.compile(r"\d{1,3}|(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})")
_GERMAN_ARTICLES = word_set("am im beim zum zur vom der die das dem den des")
_STOP = re.compile(r"\.(?<=\w.)(?=(?: [ (\[¿¡—–-]{0,5}|(?<=\d.)(?=[ºª]))(\w{1,30})(\.?))")
# sentencex would take an apostrophe for a quotation mark. In Joyce’a., the a. is no abbreviation.
_APOSTROPHE, _BEFORE_ENDING = re.compile("['’]"), re.compile(r"['’](?<=\w.)(?=[A-Z]?\w\w?\.)")
_CONSONANTS = re.compile("[bcčćdđfghjkłlmnpqrřsšśştțvwxzžżбвгджзклмнпрстфхцчшщ]+")
_ONE_LETTER_WORDS = "àáåèéýяє"
_SHORT = 4  # letters, which few abbreviations exceed

# Scripts without capitals, and the doubled letters of a Spanish plural: EE. UU.
_NEVER = {
    "ar": r"\b\p{Arabic}\.(?<!\d ?[مه]\.)",
    "es": r"\b(\p{Lu})\1\.(?= ?(\p{Lu})\2\.)",
    "he": r"\p{Hebrew}\.(?=\p{Hebrew})|\bפרופ\.",
    "hi": r"\p{Devanagari}\.(?=[^।]{0,400}।)|\b(?:डॉ|डा|प्रो|रु|पं|स्व|श्री|सं)\.",  # । ends a sentence
    "ko": r"[.?!](?= +(?:이?라[고며는면]|고|며|하고|하며|면서)\b)",  # after a quotation
    "th": r"\p{Thai}\.",
}
_PATTERNS = {language: regex.compile(pattern) for language, pattern in _NEVER.items()}
_NO_CAPITALS = word_set("ar fa he hi ja ko th ur zh")


def marked(text: str, language: str) -> str:
    """The text, as long as it was, with its sure cases spelt so that sentencex cannot miss them."""
    text = _APOSTROPHE.sub(" ", _BEFORE_ENDING.sub("a", text))
    if language in _PATTERNS:
        text = _PATTERNS[language].sub(lambda found: f"{found[0][:-1]} ", text)
    letters = list(text)
    for stop in _STOP.finditer(text):
        *earlier, word = text[max(stop.start() - 40, 0) : stop.start()].rsplit(None, 2)[-2:]
        before, word, following = "".join(earlier), word.lstrip("([¿¡"), stop[1]
        if following[0].isdigit():
            ends = _before_number(word, stop[2] and following, language)
        elif following.islower():
            is_plain = len(word) > _SHORT + 1 and word.isalpha()
            ends = None if is_plain and word.lower() not in lists_of(language).others else False
        elif following[0].isupper() and language not in _NO_CAPITALS:
            opens = not stop[2] and following.istitle()
            ends = _before_capital(before, word, following.lower() * opens, language)
        else:
            continue
        if ends is not None:
            letters[stop.start()] = "!" if ends else " "
        if ends:
            letters[stop.start(1)] = "X"
    return "".join(letters)


def _before_number(word: str, ordinal: str, language: str) -> bool | None:
    """`ordinal` is the number, if it has a full stop of its own."""
    if word[-1].isdigit():  # a date: 17. 5. 2024, or 2024. 05. 17.
        in_date = len(word) <= 2 or len(ordinal) in (1, 2)
        return False if in_date and (language in _DOTTED_ORDINALS or language == "ko") else None
    if language in _NO_CAPITALS:
        return None
    lists, small = lists_of(language), word.lower()
    if small in lists.leading or _looks_abbreviated(word, lists):
        return False
    return len(word) >= _SHORT or small in lists.function_words or word.isupper() or None


def _before_capital(before: str, word: str, following: str, language: str) -> bool | None:
    lists, small = lists_of(language), word.lower()
    opens = following in lists.function_words and following not in lists.leading
    if language in _DOTTED_ORDINALS and _ORDINAL.fullmatch(word):
        return False if _is_ordinal(before.lower(), opens, language) else None
    if word[-1].isdigit():
        return None
    if small in lists.leading and not (word.isupper() and opens):
        return False
    if word.istitle() and len(word) <= _SHORT:  # an initial, or a title that may precede De or Van
        is_initial = len(word) == 1 and word.lower() not in _ONE_LETTER_WORDS
        return False if is_initial and not opens else None
    if word.isupper() and word.isalpha():  # NATO
        return True
    if _looks_abbreviated(word, lists):
        is_unit = before[-1:].isdigit() and language != "de"  # But 45 Mio. Euro is one phrase.
        return opens or (None if is_unit else False)
    return True if opens or small in lists.function_words else None


def _is_ordinal(before: str, opens: bool, language: str) -> bool:
    """For a number between this word and one with a capital, which may open a sentence."""
    if language == "de":  # Its nouns have capitals.
        return before in _GERMAN_ARTICLES or not opens
    if language == "tr":  # Its sentences end in a verb.
        return True
    return not opens and (not before or before in lists_of(language).function_words)


def _looks_abbreviated(word: str, lists: Lists) -> bool:
    """It is listed, is one letter, has no vowel, or has full stops inside."""
    if word.lower() in lists.others or (len(word) == 1 and word.lower() not in _ONE_LETTER_WORDS):
        return True
    dotted = "." in word and all(len(part) <= 3 and part.isalpha() for part in word.split("."))
    return dotted or bool(_CONSONANTS.fullmatch(word))
