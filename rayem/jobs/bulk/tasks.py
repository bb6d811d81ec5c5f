"""What a free worker does next: a step of cutting a large file, or a shard.

Cutting and working go on side by side, so no worker waits for another one.
"""

import logging
from collections import deque
from collections.abc import Hashable

from rayem.core.errors import RayemError
from rayem.jobs.bulk.large import LargeFile, LargeFiles
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.worker import Choice, ShardJob
from rayem.jobs.executor import LostError, Task, Tasks

PARTS_A_STEP = 16  # A step copies at most so many, and so many wait for each worker.
MOST_FAILURES = 5  # in a row, on one file

log = logging.getLogger(__name__)


class Cutting(Tasks):
    """The steps that cut the large files. A stream stays with the worker that has it open."""

    def __init__(self, large: LargeFiles) -> None:
        self.parts: deque[Shard] = deque()  # that are cut and not yet handed out
        self.large = large
        self._open: dict[Hashable, LargeFile] = {}  # by worker
        self._cutters: dict[str, tuple[Hashable, LargeFile]] = {}  # by shard, during a step

    @property
    def steps(self) -> int:
        """How many are under way."""
        return len(self._cutters)

    def waiting(self, most: int) -> int:
        large = self.large
        return len(large.waiting) + max(len(self._open) - self.steps, 0) + bool(large.pipe)

    def take(self, worker: Hashable, *, wait: bool = True) -> Task | None:
        """If no file is left for the worker, the driver looks at standard input, and may `wait`."""
        large = self.large
        if worker not in self._open and large.waiting:
            self._open[worker] = large.waiting.popleft()
        if (file := self._open.get(worker)) is None:
            self.parts += large.read_pipe(PARTS_A_STEP, wait=wait)
            return None
        self._cutters[file.shard.name] = worker, file
        return Task(ShardJob.cut, (file.shard, file.after, large.size, PARTS_A_STEP, large.spent()))

    def lose(self, worker: Hashable) -> None:
        if file := self._open.pop(worker, None):
            self.large.waiting.appendleft(file)

    def stepped(self, shard: Shard, result: list[Part] | LostError) -> None:
        worker, file = self._cutters.pop(shard.name)
        if isinstance(result, LostError):
            _count_failure(file, result)
            return
        self.parts += self.large.take(file, result)
        if file.is_cut:
            del self._open[worker]


class Working(Tasks):
    """The shards, and as much cutting as keeps parts waiting for every worker."""

    def __init__(self, cutting: Cutting, planned: Tasks, attempts: int) -> None:
        self._cutting, self._planned, self._attempts = cutting, planned, attempts
        self._workers = 1

    def waiting(self, most: int) -> int:
        """Workers take seconds to start, so some are asked for before their parts are cut."""
        cutting, self._workers = self._cutting, most
        parts = max(len(cutting.parts), min(cutting.large.expected, PARTS_A_STEP))
        return parts + cutting.waiting(most) + self._planned.waiting(most)

    def take(self, worker: Hashable) -> Task | None:
        cutting, parts = self._cutting, self._cutting.parts
        room = PARTS_A_STEP * (self._workers - cutting.steps) - len(parts)
        if (room >= PARTS_A_STEP or not parts) and (step := cutting.take(worker, wait=not parts)):
            return step
        if parts:
            return Task(ShardJob.run, (parts.popleft(), Choice()), self._attempts)
        return self._planned.take(worker)

    def lose(self, worker: Hashable) -> None:
        self._cutting.lose(worker)


def _count_failure(file: LargeFile, error: LostError) -> None:
    file.failures += 1
    source = file.shard.file.source
    if file.failures == MOST_FAILURES:
        raise RayemError(f"Reading {source} loses its worker every time: {error}") from None
    log.warning("Cutting %s again from where it was, since %s.", source, error)
