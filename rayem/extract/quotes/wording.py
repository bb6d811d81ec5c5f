"""How a language's news names a source. These words mend and complete what a tree finds."""

import re
from typing import NamedTuple


class Wording(NamedTuple):
    """Each pattern is matched in one sentence or one tag, whose quotations are blanked out."""

    verb: re.Pattern[str]  # of saying or thinking
    beside: re.Pattern[str]  # a tag that is the source of all the rest of its sentence
    before: re.Pattern[str]  # the end of a tag, after which comes what is said
    back: re.Pattern[str]  # a sentence that is the tag of the sentence before it
    second: re.Pattern[str]  # a tag whose speaker stands in an earlier clause
    writer: re.Pattern[str]  # a tag that names no source, or only the writer
    unsaid: re.Pattern[str]  # a tag that is passive or negated
    pronoun: re.Pattern[str]  # a tag that opens with one
    relative: re.Pattern[str]  # a tag that is a relative clause, as in "who said"
    subjunctive: re.Pattern[str] | None = None  # a sentence that goes on reporting without a tag


def one_of(words: str) -> str:
    """A pattern for one of these words. An underscore stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def either(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))
