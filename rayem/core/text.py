"""Users' text, made safe to show."""

import re
import unicodedata

import regex

# The inside of a character class: controls, line separators, and the marks that reorder a line.
UNSAFE = "\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"

_SPACES = re.compile("[\t\n\r\u2028\u2029]")
_HIDDEN = re.compile(f"[{UNSAFE}\ud800-\udfff]")
_MANY_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")


def printable(text: str) -> str:
    """The text on one line, with whatever could steer a terminal spelt out, as in `\\x1b`."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], _SPACES.sub(" ", text))


def name_some(names: list[str], most: int = 5) -> str:
    """The first few names, for a message."""
    shown = ", ".join(map(repr, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def commonest(counts: dict[str, int], most: int = 50) -> str:
    """The counts for a message, as in "en 38, de 3"."""
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return ", ".join(f"{name} {count:,}" for name, count in ranked[:most] if count)


def first_line(error: BaseException) -> str:
    """Another library's error, short enough for a message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    """A length of time in the unit that suits it, as in "40 s", "12 min" or "3.5 h"."""
    if seconds < 120:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 72 * 3600 else f"{seconds / 86400:,.1f} days"


def composed(text: str) -> str:
    """The text in NFC, with at most 30 marks on a letter, since sorting them takes square time."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _MANY_MARKS.sub(r"\1", text))
