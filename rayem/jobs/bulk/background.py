"""The driver's requests to the store, made on threads so that no worker waits for them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

THREADS = 16
AHEAD = 64  # results that are held before they are asked for

Item = TypeVar("Item")
Result = TypeVar("Result")


class Background:
    def __init__(self) -> None:
        self.closed = False  # Long work looks at this, so that a stopped job ends soon.
        self._threads = ThreadPoolExecutor(THREADS)
        self._started: deque[Future[Any]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.closed = True
        self._threads.shutdown(cancel_futures=True)

    def start(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """If the function fails, a later call of `start` or `finish` raises its error."""
        while self._started and self._started[0].done():
            self._started.popleft().result()
        self._started.append(future := self._threads.submit(function, *arguments))
        return future

    def finish(self) -> None:
        while self._started:
            self._started.popleft().result()

    def ahead(
        self, function: Callable[[Item], Result], items: Iterable[Item], most: int = AHEAD
    ) -> Iterator[tuple[Item, Result]]:
        """Each item with its result, in their order."""
        coming: deque[tuple[Item, Future[Result]]] = deque()
        for item in items:
            coming.append((item, self._threads.submit(function, item)))
            if len(coming) == most:
                first, future = coming.popleft()
                yield first, future.result()
        yield from ((item, future.result()) for item, future in coming)
