"""Work that does not fit a GPU's memory is done in halves."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from rayem.core.batch import Batch, Ints

Items = TypeVar("Items", Batch, Ints)
Result = TypeVar("Result")


def in_halves(work: Callable[[Items], Result], items: Items) -> list[Result]:
    """The results of `work` for consecutive parts of the items: one part, if memory allows.

    A part that runs out of memory is halved, and a single item's error is raised.
    """
    results, waiting = [], [items]
    while waiting:
        part = waiting.pop()
        try:
            results.append(work(part))
        except RuntimeError as error:
            # It is known by name, since the small models parse without importing torch.
            if type(error).__name__ != "OutOfMemoryError" or len(part) < 2:
                raise
            waiting += [part.take(half) for half in np.array_split(np.arange(len(part)), 2)[::-1]]
    return results
