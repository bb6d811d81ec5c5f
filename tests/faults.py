"""Jobs that misbehave."""

import os
import time
from functools import cached_property
from pathlib import Path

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
        if (shard.name, after) not in self._open:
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
