"""No EDU ends inside a name, or between a title and its name.

A name is told by its capitals, so the rule holds in any language that has them.
"""

from functools import reduce
from operator import or_

import numpy as np

from rayem.core.batch import Batch, Flags
from rayem.text import cues

# The kinds of words. SHORT and DOTTED ones have a capital, like a NAME.
OTHER, LOWER, NAME, SHORT, DOTTED, TITLE, RANK, PARTICLE, STOP, TELLING, DAY, OPENER = range(12)
_SHORT = 5  # letters. A capitalised word of so few may be an abbreviation, such as Sen.

_OPENERS = cues.SENTENCE_OPENERS | cues.RELATIVES | cues.SUBORDINATORS | cues.COORDINATORS
_LISTS = {
    OPENER: " ".join(map(str.title, _OPENERS)),
    TITLE: "Mr Mr. Mrs Mrs. Ms Ms. Dr. Prof. Mme Mlle",  # A name follows, however it is spelt.
    RANK: "dr prof mr dhr mevr drs ir ing mgr dott avv sig sen sr sra ks gen проф акад",
    PARTICLE: "van von der den de del della di da dos du la le bin ibn al el ter ten zu &",
    STOP: ".",
    # In "told Reuters Roe had left" and "said Monday Roe had left", an EDU ends between capitals.
    TELLING: "tell tells told telling asked assured informed warned",
    DAY: "Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March "
    "April May June July August September October November December",
}
_KINDS = {word: kind for kind, words in _LISTS.items() for word in words.split()}


def inside_names(batch: Batch) -> Flags:
    """[tokens] those that go on with a name, as Clark does in "Ms. Clark" or "Sen. Ann Clark"."""
    known = [_KINDS.get(word) or _by_case(word) for word in batch.words.values]
    kinds, edges = np.array(known, np.int8)[batch.words.codes], batch.written_sentences
    opens = np.zeros(len(kinds), bool)
    opens[edges[:-1]] = True

    def are(*wanted: int) -> Flags:
        return reduce(or_, (kinds == kind for kind in wanted))

    def after(flags: Flags) -> Flags:
        return np.roll(flags, 1) & ~opens

    def before(flags: Flags) -> Flags:
        return np.roll(flags & ~opens, -1)

    name = are(NAME, SHORT, DOTTED, TITLE)
    capital, particle = name | are(DAY), are(PARTICLE)  # Theresa May
    abbreviation = are(SHORT, TITLE, RANK, OPENER)  # Sen, prof, the initial A
    stop = are(STOP) & after(abbreviation) & before(capital)
    particle &= after(name | particle & after(name)) & before(name | particle & before(name))
    linked = stop | particle | capital & after(stop | particle | are(DOTTED))

    # In a heading, or in a sentence with no small letters, capitals mean nothing.
    is_prose = np.logical_or.reduceat(are(LOWER), edges[:-1])
    is_prose &= batch.headings[np.searchsorted(batch.edu_tokens, edges[:-1], "right") - 1] == 0
    adjacent = capital & after(name) & np.repeat(is_prose, np.diff(edges))
    first_of_run = np.maximum.accumulate(np.arange(len(kinds), dtype=np.int32) * ~adjacent)
    adjacent &= ~after(are(TELLING))[first_of_run]
    return linked | adjacent | after(are(TITLE))


def _by_case(word: str) -> int:
    if word.islower():
        return LOWER
    if not word[:1].isupper():
        return OTHER
    return DOTTED if word[-1] == "." else SHORT if len(word) <= _SHORT else NAME
