"""All that the prior knows of words: a few short lists, and a stem for each word.

The marks serve any language. The words are English, German and Chinese; in another language
their cues are simply never set.
"""

import zlib
from dataclasses import dataclass
from enum import IntFlag, auto

import numpy as np

from rayem.core.batch import Ints, Strings
from rayem.core.memo import Memo

STEM_LETTERS = 5
STEM_SLOTS = 1 << 16
FULL_SUBSTANCE = 5


class Kind(IntFlag):
    COMMA = auto()
    SEMICOLON = auto()
    COLON = auto()
    DASH = auto()
    STOP = auto()
    QUESTION = auto()
    OPENING = auto()
    CLOSING = auto()
    SQUARE = auto()
    QUOTE = auto()
    WORD = auto()
    NUMBER = auto()
    ADDITION = auto()
    CONTRAST = auto()
    CONSEQUENCE = auto()
    REASON = auto()
    CONDITION = auto()
    RELATIVE = auto()
    COPULA = auto()
    SPEECH = auto()
    ANAPHOR = auto()
    REPLY = auto()
    SHIFT = auto()


_LISTS = {
    Kind.COMMA: ", ， ،",
    Kind.SEMICOLON: "; ； ؛",
    Kind.COLON: ": ：",
    Kind.DASH: "- -- – — —— ––",
    Kind.STOP: ". ! ? 。 ！ ？ ؟ ।",
    Kind.QUESTION: "? ？ ؟",
    Kind.OPENING: "( [ （ 【 -lrb- -lsb-",
    Kind.CLOSING: ") ] ） 】 -rrb- -rsb-",
    Kind.SQUARE: "[ -lsb-",
    Kind.QUOTE: "\" `` '' “ ” „ « » 「 」",
    Kind.ADDITION: "and or also und oder auch 而 并 并且 而且 也 或",
    Kind.CONTRAST: "but however yet aber doch jedoch 但 但是 然而 不过 可是",
    Kind.CONSEQUENCE: "so thus therefore then deshalb daher dann 因此 所以 于是",
    Kind.REASON: "because weil denn 因为 由于",
    Kind.CONDITION: "if when while although though as after since once unless "
    "wenn als obwohl nachdem 如果 虽然 当 在 尽管 随着 为了",
    Kind.RELATIVE: "which who whom whose where to of welche welcher um 来 以",
    Kind.COPULA: "is are was were has have had can will ist sind war hat 是",
    Kind.SPEECH: "said says say added told asked wrote think know mean "
    "sagte sagt 说 表示 认为 指出 称 发现 觉得",
    Kind.ANAPHOR: "he she it they this these that those his her its their such "
    "er sie es dies diese dieser 他 她 它 他们 这 这些 那 其 该 此",
    Kind.REPLY: "yeah yes no oh mhm mm right ja nein 对 是的",
    Kind.SHIFT: "so now okay well first second third finally next another "
    "nun zunächst schließlich 首先 其次 最后 另外 此外",
}
_KINDS: dict[str, int] = {}
for _kind, _words in _LISTS.items():
    for _word in _words.split():
        _KINDS[_word] = _KINDS.get(_word, 0) | _kind.value


@dataclass(frozen=True)
class Words:
    """One entry for each token."""

    kinds: Ints  # bits of `Kind`
    stems: Ints  # a hash of the first letters, below `STEM_SLOTS`
    substance: Ints  # 0 for a mark or one letter, up to `FULL_SUBSTANCE` for a long word


def look_up(words: Strings) -> Words:
    entries = np.fromiter(_entry.of_each(words.values), np.int64, len(words.values))
    fields = entries >> 24, entries >> 8 & (STEM_SLOTS - 1), entries & 255
    return Words(*(field.astype(np.int32).take(words.codes) for field in fields))


@Memo
def _entry(word: str) -> int:
    """A word's three fields in one number. Length in bytes stands in for a stop list."""
    word = word.lower()
    kind, substance = _KINDS.get(word, 0), 0
    if word[-1:].isalnum():
        kind |= Kind.WORD.value
        substance = min(len(word.encode(errors="replace")) - 1, FULL_SUBSTANCE)
    if word[:1].isdigit():
        kind |= Kind.NUMBER.value
    stem = zlib.crc32(word[:STEM_LETTERS].encode(errors="replace")) % STEM_SLOTS
    return kind << 24 | stem << 8 | substance
