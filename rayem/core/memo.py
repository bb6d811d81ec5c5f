"""Results for the words that have been met before, which are most words of any text."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Value = TypeVar("Value")
LONGEST, MOST = 40, 1 << 17  # characters of a word that is remembered, and words


class Memo(dict[str, Value]):
    """A function of one word. It forgets all when it is full: `lru_cache` takes twice as long."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def of_each(self, words: Iterable[str]) -> Iterator[Value]:
        return map(self.__getitem__, words)

    def __missing__(self, word: str) -> Value:
        found = self._function(word)
        if len(self) >= MOST:
            self.clear()
        if len(word) <= LONGEST:
            self[word] = found
        return found
