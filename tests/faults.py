"""Jobs that misbehave, and workers that are only simulated."""

import heapq
import os
import threading
import time
from concurrent.futures import Future
from functools import cached_property
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from rayem.jobs.bulk.cutting import Cutter
from rayem.jobs.executor import Job
from rayem.jobs.prepare import Preparing


class Fragile(Preparing):
    def from_corpus(self, documents, done):
        if "d2" in documents["id"].to_pylist():
            os._exit(1)
        return documents


class DyingCutter(Cutter):
    """Notes each opening of a file, and kills its worker once in the middle of one."""

    def step(self, shard, after, size, most_copies):
        notes = Path(self._out.uri).parent
        if (shard.name, after) not in self.open_files()[1]:
            (notes / f"opened-{shard.file.name}-{time.time()}").touch()
        if shard.file.name == "a.jsonl.gz" and after and not (notes / "died").exists():
            (notes / "died").touch()
            os._exit(1)
        return super().step(shard, after, size, min(most_copies, 2))


class DiesOnce(Preparing):
    @cached_property
    def _cutter(self):
        return DyingCutter(self.reader)


class Chores(Job):
    def stall_once(self, mark):
        if not Path(mark).exists():
            Path(mark).touch()
            time.sleep(600)
        return "done"

    def fail(self):
        raise KeyError("of the work itself")

    def nothing(self, *arguments):
        return os.getpid()

    def wait_for(self, values):
        return values()

    def resources(self):
        import ray

        return ray.get_runtime_context().get_assigned_resources()

    def environment(self, name):
        return os.environ.get(name)


class _Reference:
    def __init__(self, future):
        self.future = lambda: future


class SimulatedActors:
    """Stands for Ray's actor class. A call takes `seconds`, unless it is told to stall."""

    def __init__(self, seconds, places=1_000_000, on_a_node=1):
        """Only so many actors get a place. Nodes take them in turn, as Ray's do."""
        self.seconds, self.places, self.nodes = seconds, places, places // on_a_node
        self.asked_for, self.alive = 0, set()
        self._due, self._order, self._changed = [], count(), threading.Condition()
        threading.Thread(target=self._tick, daemon=True).start()

    def options(self, **needs):
        return self

    def remote(self, *arguments):
        number, self.asked_for = self.asked_for, self.asked_for + 1
        self.alive.add(number)
        coming = 0 if len(self.alive) <= self.places else 600
        greeting = "cpu", f"node {number % self.nodes}", []
        return SimpleNamespace(
            number=number,
            hello=SimpleNamespace(remote=lambda paths: self._after(coming, greeting)),
            run=SimpleNamespace(
                remote=lambda *call: self._after(600 if "stall" in call else self.seconds, number)
            ),
        )

    def kill(self, actor):
        self.alive.remove(actor.number)

    def finish_all(self):
        with self._changed:
            self._due = sorted((0, *rest) for _, *rest in self._due)
            self._changed.notify()

    def _after(self, seconds, value):
        future = Future()
        with self._changed:
            heapq.heappush(
                self._due, (time.monotonic() + seconds, next(self._order), future, value)
            )
            self._changed.notify()
        return _Reference(future)

    def _tick(self):
        with self._changed:
            while True:
                while self._due and self._due[0][0] <= time.monotonic():
                    _, _, future, value = heapq.heappop(self._due)
                    future.set_result(value)
                self._changed.wait(self._due[0][0] - time.monotonic() if self._due else None)


def simulated_executor(workers, seconds, timeout=60):
    """The real executor and pool, over simulated actors. It needs no running Ray."""
    from rayem.cluster.executor import RayExecutor

    with patch("rayem.cluster.executor._require"):
        executor = RayExecutor((workers, workers), (0, 0), timeout, embedded=True)
    executor._pool._actor = SimulatedActors(seconds)
    return executor
