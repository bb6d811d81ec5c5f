"""Finding the documents that make a whole batch fail."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Groups = list[Sequence[Item]]


def culprits(
    groups: Iterable[Sequence[Item]], failing: Callable[[Groups[Item]], Iterable[Sequence[Item]]]
) -> list[Item]:
    """The items that fail by themselves, found by halving each group that fails.

    `failing` tries several groups, which it may do in parallel, and returns those that failed.
    """
    found: list[Item] = []
    suspects = list(filter(len, groups))
    while suspects := list(failing(suspects)):
        found += [group[0] for group in suspects if len(group) == 1]
        halves = ((g[: len(g) // 2], g[len(g) // 2 :]) for g in suspects if len(g) > 1)
        suspects = [half for pair in halves for half in pair]
    return found
