"""What the jobs ask of whoever runs their work, and the executor that runs it right here.

Work is a method of a `Job`. The job travels to a worker once and stays there, so whatever it loads
(an annotator, a model, shards) is loaded once a worker.
"""

import uuid
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from rayem.core.bisection import culprits
from rayem.core.threads import torch_on_one_thread

Arguments = tuple[Any, ...]
Method = Callable[..., Any]
Handle = Any  # stands for a value that may be elsewhere. As an argument, it turns into the value
Lazy = Callable[[], list[Any]]  # waits for the values of some handles, and returns them

KILLS = 3  # A document must kill so many workers by itself, since spot machines die too.
KILLER = "it killed or stalled its worker every time, even by itself."
WORKER_MEMORY = 700_000_000  # bytes, for a worker whose job does not say that it needs more


class Job:
    device = "cpu"  # set by the worker that takes the job


class LostError(Exception):
    """A worker or the trainer died, or stalled and was ended. The work can be asked for again."""


@dataclass(frozen=True)
class Shared:
    """A job as the workers get it: `fetch` is called only by one that does not have it yet."""

    fetch: Callable[[], Job]
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


class Task(NamedTuple):
    method: Method
    arguments: Arguments
    attempts: int = 1  # If it loses so many workers, its result is a `LostError`.


class Tasks(ABC):
    """Work that is handed out as workers become free, and may depend on earlier results."""

    @abstractmethod
    def waiting(self, most: int) -> int:
        """For how many more workers there is work, if there can be `most` in all."""

    @abstractmethod
    def take(self, worker: Hashable) -> Task | None:
        """This worker's next task. None says that there is none for any worker at the moment."""

    def lose(self, worker: Hashable) -> None:  # noqa: B027
        """The worker has ended, and all that it held is gone."""


class Listed(Tasks):
    """Calls of one method, which are drawn only as they are needed."""

    def __init__(self, method: Method, calls: Iterable[Arguments], attempts: int) -> None:
        self._fresh = (Task(method, arguments, attempts) for arguments in calls)
        self._drawn: deque[Task] = deque()

    def waiting(self, most: int) -> int:
        self._drawn += islice(self._fresh, max(most - len(self._drawn), 0))
        return len(self._drawn)

    def take(self, worker: Hashable) -> Task | None:
        return self._drawn.popleft() if self._drawn else None


class Worker:
    """Holds one job at a time."""

    def __init__(self, device: str = "cpu") -> None:
        self.device = device
        self._key, self._job = "", Job()

    def run(self, shared: Shared, method: Method, *arguments: Any) -> Any:
        if shared.key != self._key:
            self._job = shared.fetch()
            self._job.device, self._key = self.device, shared.key
        return method(self._job, *arguments)


class Executor:
    """Runs everything in the calling process. `rayem.cluster` has the one that uses Ray."""

    most_workers = 1
    trainer_among_workers = True  # They are all on the CPU of one machine.

    def __init__(self) -> None:
        self._worker, self._trainer = Worker(), Worker()

    def expect(self, *, small: bool, paths: Sequence[str] = (), memory: int = 0) -> None:
        """Describe the coming work, which decides `most_workers`.

        `small` work is not worth a cluster. Every worker must see the `paths`, and needs `memory`
        bytes for a large model.
        """

    def planned_workers(self, memory: int = 0) -> int:
        """How many workers a job would get at most. Nothing is started to find out."""
        return 1

    def share(self, job: Job) -> Shared:
        return Shared(lambda: copy(job))

    def put(self, value: Any) -> Handle:
        return value

    def lazy(self, *handles: Handle) -> Lazy:
        """As an argument, it lets a call start before these values exist."""
        return lambda: list(handles)

    def map(
        self, job: Shared, method: Method, calls: Iterable[Arguments], attempts: int = 3
    ) -> Iterator[tuple[Arguments, Any]]:
        """Each call with its result, as they finish. Calls are drawn only as they are needed.

        The result of a call that lost its worker in every attempt is a `LostError`.
        """
        for task, result in self.serve(job, Listed(method, calls, attempts)):
            yield task.arguments, result

    def serve(self, job: Shared, tasks: Tasks) -> Iterator[tuple[Task, Any]]:
        """Each task with its result, as they finish, until none is waiting or under way."""
        while tasks.waiting(1):
            if task := tasks.take(self._worker):
                yield task, self.submit(job, task.method, task.arguments)

    def submit(self, job: Shared, method: Method, arguments: Arguments, place: float = 0) -> Handle:
        """Start a call on the worker that stands at `place` in the pool, from 0 up to 1."""
        return _on_one_thread(self._worker, job, method, arguments)

    def reserve(self, workers: int) -> int:
        """Ask for so many workers without waiting for them. Returns how many can take calls now."""
        return 1

    def place_trainer(self, device: str, memory: int = 0) -> None:
        """Start the trainer. On one machine, its `memory` in bytes is kept from the workers."""
        self._trainer = Worker(device)

    def tell_trainer(self, job: Shared, method: Method, *arguments: Any) -> Handle:
        return _on_one_thread(self._trainer, job, method, arguments)

    def get(self, handle: Handle) -> Any:
        """The value, or a `LostError` raised if a process that it depends on was lost."""
        return handle

    def close(self) -> None:
        """Free the workers."""


def results(finished: Iterable[tuple[Arguments, Any]]) -> Iterator[tuple[Arguments, Any]]:
    """The results of `map`, for work that cannot go on without every one."""
    for arguments, result in finished:
        if isinstance(result, LostError):
            raise result
        yield arguments, result


def killers(
    executor: Executor, job: Shared, method: Method, groups: Iterable[Sequence[Any]], *fixed: Any
) -> list[Any]:
    """The documents in these groups that kill a worker in `method(job, group, *fixed)`."""

    def failing(groups: list[Sequence[Any]], attempts: int = 1) -> list[Sequence[Any]]:
        finished = executor.map(job, method, [(group, *fixed) for group in groups], attempts)
        return [call[0] for call, result in finished if isinstance(result, LostError)]

    alone = failing([[document] for document in culprits(groups, failing)], KILLS - 1)
    return sorted({document for [document] in alone})


def _on_one_thread(worker: Worker, job: Shared, method: Method, arguments: Arguments) -> Any:
    """As an actor would, so that the results are the same to the last bit."""
    with _thread_pools().limit(limits=1, user_api="blas"), torch_on_one_thread():
        return worker.run(job, method, *arguments)


_thread_pools = cache(ThreadpoolController)
