"""Lining up two copies of a text that differ here and there."""

from bisect import bisect_right
from os.path import commonprefix

ANCHOR = 8  # so many equal characters end a difference
REACH = 4096  # the longest difference that is bridged

Block = tuple[int, int, int]  # where a shared stretch starts in each text, and its length


def shared_blocks(ours: str, theirs: str) -> list[Block]:
    """The stretches that both texts have, in order. Unlike difflib, this takes linear time."""
    if ours == theirs:
        return [(0, 0, len(ours))]
    blocks: list[Block] = []
    at: tuple[int, int] | None = (0, 0)
    while at:
        i, j, size = *at, 0
        while step := len(commonprefix([ours[i : i + 64], theirs[j : j + 64]])):  # noqa: RUF071
            i, j, size = i + step, j + step, size + step
        blocks.append((*at, size))
        at = _next_anchor(ours, theirs, i, j) if i < len(ours) and j < len(theirs) else None
    return blocks


def carry(offsets: list[int], blocks: list[Block], length: int) -> list[int]:
    """Our offsets in their text, of this length. One inside a difference moves to its end."""
    starts = [block[0] for block in blocks]
    after = [*(block[1] for block in blocks[1:]), length]
    carried = []
    for offset in offsets:
        k = bisect_right(starts, offset) - 1
        ours, theirs, size = blocks[k]
        carried.append(theirs + offset - ours if offset <= ours + size else after[k])
    return [0, *carried[1:-1], length]


def _next_anchor(ours: str, theirs: str, i: int, j: int) -> tuple[int, int] | None:
    seen_ours: dict[str, int] = {}
    seen_theirs: dict[str, int] = {}
    for ahead in range(REACH):
        a, b = ours[i + ahead : i + ahead + ANCHOR], theirs[j + ahead : j + ahead + ANCHOR]
        seen_ours.setdefault(a, i + ahead)
        seen_theirs.setdefault(b, j + ahead)
        if a and a in seen_theirs:
            return i + ahead, seen_theirs[a]
        if b and b in seen_ours:
            return seen_ours[b], j + ahead
    return None
