"""The texts of a document's EDUs, from where they start in its own text."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from rayem.core.document import Edu
from rayem.core.nodes import Prose


def edu_between(text: str, start: int, end: int, body: int) -> Edu:
    """The EDU in this stretch, less its white space. Before `body`, the text is a title column."""
    title = start < body
    found = text[start : min(end, body) if title else end].rstrip()
    end = start + len(found) - (0 if title else body)
    found = found.lstrip()
    return Edu(found, end - len(found), end, title)


def edus_from(text: str, starts: Sequence[int], body: int | None, title_end: int) -> list[Edu]:
    """EDUs that start at these places, and leave out only the front matter after a title."""
    spans = pairwise([*starts, len(text)])
    if body is None:
        return [Edu(text[start:end].strip()) for start, end in spans]
    return [
        edu_between(text, start, min(end, title_end) if start < title_end else end, body)
        for start, end in spans
    ]


def gaps_between(edus: list[Edu], text: str, paragraphs: Iterable[int]) -> list[str] | None:
    """What stands between each two EDUs of this text, or None if a reader would guess it all."""
    opening = frozenset(paragraphs)
    found = ["" if a.title or a.end is None else text[a.end : b.start] for a, b in pairwise(edus)]
    odd = (k for k, gap in enumerate(found, 1) if gap and (gap != " " or k in opening))
    guess = Prose(edus, opening).before
    return found if any(found[k - 1] != guess(k) for k in odd) else None
