"""Finds a user's own EDUs in a text, whatever its white space and tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from rayem.core.errors import BadDocumentError
from rayem.core.tokens import Tokens

Span = tuple[int, int]

_REACH = 20_000  # the most characters that may be left out between two EDUs
_NEAR = 200  # the same, before an EDU whose spelling differs from the text's
_SLACK = 8
_PLAIN = str.maketrans('“”„«»"‘’‚`–—‐‑', "''''''''''----")


def locate(edus: Sequence[str], text: str) -> list[Span]:
    """Where each EDU stands in the text. They come in order, and may leave text out."""
    places = np.flatnonzero(~np.char.isspace(np.array([text]).view("U1"))).tolist()
    dense = _dense(text)
    wanted = [_dense(edu) for edu in edus]
    spans: list[Span] = []
    cursor = owed = 0  # `owed`: how much of the last EDU's end was not found
    for number, (edu, following) in enumerate(pairwise([*wanted, ""])):
        found = _find(edu, following, dense, cursor) if edu else None
        if found is None:
            raise BadDocumentError(
                f"EDU {number + 1} ({edus[number][:60]!r}) is not in the text"
                f"{' after the one before it' * bool(number)}. Are these EDUs of this text?"
                if edu
                else f"EDU {number + 1} is empty."
            )
        start, end, missed_before, missed_after = found
        # A short gap beside a misspelt end is that end, as the text spells it.
        if owed and start - cursor <= owed + _SLACK:
            spans[-1] = spans[-1][0], start
        elif missed_before and start - cursor <= missed_before + _SLACK:
            start = cursor
        spans.append((start, end))
        cursor, owed = end, missed_after
    if owed and len(dense) - cursor <= owed + _SLACK:
        spans[-1] = spans[-1][0], len(dense)
    return [(places[start], places[end - 1] + 1) for start, end in spans]


def left_out(spans: list[Span], text: str) -> list[str]:
    """The stretches of text that no span covers."""
    gaps = pairwise([(0, 0), *spans, (len(text), len(text))])
    return [gap for (_, start), (end, _) in gaps if (gap := text[start:end].strip())]


def impose(tokens: Tokens, spans: list[Span]) -> Tokens:
    """The tokens inside these EDUs. One that two EDUs share is cut in two."""
    text, starts = tokens.text, tokens.starts
    result = Tokens(text)
    origins: list[int] = []
    for start, end in spans:
        result.edus.append(len(origins))
        first = bisect_left(starts, starts[max(bisect_right(starts, start) - 1, 0)])
        last = max(bisect_left(starts, end), first + 1)
        origins += range(first, last)
        words = tokens.words[first:last]
        if text[end : starts[last] if last < len(starts) else None].strip():
            words[-1] = text[starts[last - 1] : end] or words[-1]
        if starts[first] < start:
            words[0] = text[start : starts[first + 1] if last > first + 1 else end].strip()
        result.words += [word or text[start:end] for word in words]
        result.starts.extend(max(start, position) for position in starts[first:last])

    moved = {origin: k for k, origin in reversed(list(enumerate(origins)))}
    for k, origin in enumerate(origins):
        whole = moved[origin] == k
        result.tags.append(tokens.tags[origin])
        result.upos.append(tokens.upos[origin])
        relation = tokens.relations[origin]
        result.relations.append(relation if whole or not relation else "dep")
        head = moved.get(tokens.heads[origin], -1)
        result.heads.append(head if whole or not relation else moved[origin])
    sentences = {bisect_left(origins, first) for first in tokens.sentences}
    result.sentences = sorted(sentences - {len(origins)})
    result.paragraphs = {bisect_left(origins, k): rank for k, rank in tokens.paragraphs.items()}
    result.paragraphs.pop(len(origins), None)
    return result


def _dense(text: str) -> str:
    return "".join(text.split()).translate(_PLAIN)


def _find(edu: str, following: str, text: str, cursor: int) -> tuple[int, int, int, int] | None:
    """The EDU's start and end, and how many of its first and last characters went unmatched."""
    if text.startswith(edu, cursor):
        return cursor, cursor + len(edu), 0, 0
    # The next EDU's start vouches for a match far ahead, which for a short EDU may be chance.
    limit = cursor + _REACH + len(edu)
    start = text.find(edu + following[:_SLACK], cursor, limit + _SLACK)
    if start < 0:
        start = text.find(edu, cursor, limit if len(edu) > 4 * _SLACK else cursor + _NEAR)
    close = None if start == cursor else _find_misspelt(edu, text, cursor)
    if start >= 0 and not (close and close[0] - cursor <= _SLACK and close[1] <= start):
        return start, start + len(edu), 0, 0
    if close is None and following:  # nothing in common, but the next EDU shows where it ends
        end = text.find(following, cursor + 1, cursor + 2 * len(edu) + len(following))
        return (cursor, end, 0, 0) if end > 0 else None
    return close


def _find_misspelt(edu: str, text: str, cursor: int) -> tuple[int, int, int, int] | None:
    if len(edu) > 2000:  # the comparison is quadratic
        return None
    window = text[cursor : cursor + len(edu) + _NEAR]
    inside, at, _ = SequenceMatcher(None, edu, window, autojunk=False).find_longest_match()
    slack = _SLACK + len(edu) // 8
    low = max(at - inside - slack, 0)
    window = window[low : at - inside + len(edu) + slack]
    *blocks, _ = SequenceMatcher(None, edu, window, autojunk=False).get_matching_blocks()
    if 3 * sum(block.size for block in blocks) < 2 * len(edu):
        return None
    first, last, base = blocks[0], blocks[-1], cursor + low
    return base + first.b, base + last.b + last.size, first.a, len(edu) - last.a - last.size
