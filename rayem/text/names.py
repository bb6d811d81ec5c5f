"""No EDU ends inside a name, or between a title and its name.

A name is told by its capitals, so the rule holds in any language that has them.
"""

from enum import IntEnum

import numpy as np

from rayem.core.batch import Batch, Flags
from rayem.text import cues

Kind = IntEnum("Kind", "OTHER LOWER NAME SHORT DOTTED TITLE RANK PARTICLE STOP TELLING DAY OPENER")
_SHORT = 5  # letters. A capitalised word of so few may be an abbreviation, such as Sen.

_OPENERS = cues.SENTENCE_OPENERS | cues.RELATIVES | cues.SUBORDINATORS | cues.COORDINATORS
_LISTS = {
    Kind.OPENER: " ".join(map(str.title, _OPENERS)),
    Kind.TITLE: "Mr Mr. Mrs Mrs. Ms Ms. Dr. Prof. Mme Mlle",  # A name follows, however it is spelt.
    Kind.RANK: "dr prof mr dhr mevr drs ir ing mgr dott avv sig sen sr sra ks gen проф акад",
    Kind.PARTICLE: "van von der den de del della di da dos du la le bin ibn al el ter ten zu &",
    Kind.STOP: ".",
    # In "told Reuters Roe had left" and "said Monday Roe had left", an EDU ends between capitals.
    Kind.TELLING: "tell tells told telling asked assured informed warned",
    Kind.DAY: "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March "
    "April May June July August September October November December",
}
_KINDS = {word: kind for kind, words in _LISTS.items() for word in words.split()}


def inside_names(batch: Batch) -> Flags:
    """[tokens] those that go on with a name, as Clark does in "Ms. Clark" or "Sen. Ann Clark"."""
    known = [_KINDS.get(word) or _by_case(word) for word in batch.words.values]
    kinds, edges = np.array(known, np.int8)[batch.words.codes], batch.written_sentences
    opens = np.zeros(len(kinds), bool)
    opens[edges[:-1]] = True

    def are(*wanted: Kind) -> Flags:
        return np.isin(np.arange(len(Kind) + 1), wanted)[kinds]

    def after(flags: Flags) -> Flags:
        return np.roll(flags, 1) & ~opens

    def before(flags: Flags) -> Flags:
        return np.roll(flags & ~opens, -1)

    name = are(Kind.NAME, Kind.SHORT, Kind.DOTTED, Kind.TITLE)
    capital, particle = name | are(Kind.DAY), are(Kind.PARTICLE)  # Theresa May
    abbreviation = are(Kind.SHORT, Kind.TITLE, Kind.RANK, Kind.OPENER)  # Sen, prof, the initial A
    stop = are(Kind.STOP) & after(abbreviation) & before(capital)
    particle &= after(name | particle & after(name)) & before(name | particle & before(name))
    linked = stop | particle | capital & after(stop | particle | are(Kind.DOTTED))

    # In a heading, or in a sentence with no small letters, capitals mean nothing.
    is_prose = np.logical_or.reduceat(are(Kind.LOWER), edges[:-1])
    is_prose &= batch.headings[np.searchsorted(batch.edu_tokens, edges[:-1], "right") - 1] == 0
    adjacent = capital & after(name) & np.repeat(is_prose, np.diff(edges))
    first_of_run = np.maximum.accumulate(np.arange(len(kinds), dtype=np.int32) * ~adjacent)
    adjacent &= ~after(are(Kind.TELLING))[first_of_run]
    return linked | adjacent | after(are(Kind.TITLE))


def _by_case(word: str) -> Kind:
    if not word[:1].isupper():
        return Kind.LOWER if word[:1].islower() else Kind.OTHER
    return Kind.DOTTED if word[-1] == "." else Kind.SHORT if len(word) <= _SHORT else Kind.NAME
