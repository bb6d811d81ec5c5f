"""The texts of a document's EDUs, from where they start in its own text."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from rayem.core.nodes import usual_gap

# An `Edu`'s fields. A shard has so many EDUs that objects would keep the garbage collector busy.
EduFields = tuple[str, int | None, int | None, bool]
fields_of = attrgetter("text", "start", "end", "title")


def edu_between(text: str, start: int, end: int, body: int) -> EduFields:
    """The EDU in this stretch, less its white space. Before `body`, the text is a title column."""
    title = start < body
    found = text[start : min(end, body) if title else end].rstrip()
    end = start + len(found) - (0 if title else body)
    found = found.lstrip()
    return found, end - len(found), end, title


def edus_from(
    text: str, starts: Sequence[int], body: int | None, title_end: int
) -> list[EduFields]:
    """EDUs that start at these places, and leave out only the front matter after a title."""
    spans = pairwise([*starts, len(text)])
    if body is None:
        return [(text[start:end].strip(), None, None, False) for start, end in spans]
    return [
        edu_between(text, start, min(end, title_end) if start < title_end else end, body)
        for start, end in spans
    ]


def gaps_between(
    edus: Iterable[EduFields], text: str, paragraphs: Iterable[int]
) -> list[str] | None:
    """What stands between each two EDUs of this text, or None if a reader would guess it all."""
    opening = frozenset(paragraphs)
    found = [
        "" if title or end is None else text[end:start]
        for (_, _, end, title), (_, start, _, _) in pairwise(edus)
    ]
    usual = all(usual_gap(k in opening).startswith(gap) for k, gap in enumerate(found, 1))
    return None if usual else found
