"""Handing the waiting shards to the workers, with the parts of large files as they are cut."""

import logging
import math
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from rayem.core.errors import RayemError
from rayem.jobs.bulk import selection
from rayem.jobs.bulk.articles import ArticleJob
from rayem.jobs.bulk.large import LargeFiles
from rayem.jobs.bulk.log import ShardLog
from rayem.jobs.bulk.plan import Plan
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.bulk.stored import Done, Stored
from rayem.jobs.bulk.tasks import Cutting, Working
from rayem.jobs.bulk.worker import Choice, ShardJob
from rayem.jobs.executor import Executor, Listed, LostError, Shared, killers, results
from rayem.jobs.progress import progress
from rayem.storage.output import Output

MOST_FAULTS = 20  # beyond one for each worker; more show that the fault is not passing
Call = tuple[Shard, Choice]
ROUNDS = 3  # of looking for the documents that kill a shard's workers

log = logging.getLogger(__name__)


@dataclass
class Work:
    job: ShardJob
    output: Output
    plan: Plan
    stored: Stored
    shard_log: ShardLog
    large: LargeFiles
    executor: Executor
    # By large file, the parts that were cut ahead of the work, as for --dedupe and --sample.
    held: dict[str, dict[str, Shard]] = field(default_factory=dict)

    def waiting(self) -> Iterator[Shard]:
        """The shards that can be worked on without cutting a file."""
        return self._shards(self.shard_log.finished)

    def run(self) -> None:
        options = self.job.reader.options
        if options.sample or options.dedupe:
            calls = self._selected()
        else:
            calls = ((shard, Choice()) for shard in self.waiting())
        before = len(self.shard_log.finished)
        self._known = before + sum(1 for _ in self.waiting()) - self.large.found
        self.output.report(self.shard_log.progress(self._total()))
        with progress(self.job.title, lambda: self._total() - before, "shards") as advance:
            for shard, done in self._done(calls):
                self.shard_log.add(shard.name, done)
                self.large.finish(shard)
                advance(done.edus)
                self.output.report(self.shard_log.progress(self._total()))

    @cached_property
    def _shared(self) -> Shared:
        return self.executor.share(self.job)

    def _total(self) -> int:
        return self._known + self.large.found + self.large.expected

    def _shards(self, without: Container[str] = ()) -> Iterator[Shard]:
        for shard in self.plan.without(without):
            if shard.kind != "large":
                yield shard
                continue
            held = self.held.get(shard.name, {})
            names = sorted({*held, *self.shard_log.parts_of(shard.name)})
            for name in (name for name in names if name not in without):
                yield held.get(name) or Shard(name, "part", shard.inputs, self.shard_log.part(name))

    def _done(self, calls: Iterable[Call]) -> Iterator[tuple[Shard, Done]]:
        """A shard that meets a fault is put off, so that the others go on meanwhile."""
        executor, cutting = self.executor, Cutting(self.large)
        # Among many workers, some shard loses two by chance, and all would wait for the search.
        attempts = 2 + int(math.log10(max(executor.most_workers, 1)))
        tasks = Working(cutting, Listed(ShardJob.run, calls, attempts), attempts)
        faulty, lost = [], []
        for (method, call, _), result in executor.serve(self._shared, tasks):
            if method is ShardJob.cut:
                cutting.stepped(call[0], result)
            elif isinstance(result, Done):
                yield call[0], result
            elif isinstance(result, LostError):
                lost.append(call)
            else:
                faulty.append(call)
                if len(faulty) > MOST_FAULTS + executor.most_workers:
                    raise result
        for call, result in executor.map(self._shared, ShardJob.run, faulty, attempts):
            if isinstance(result, LostError):
                lost.append(call)
            else:
                yield call[0], _unless_faulty(result)
        for shard, choice in lost:
            yield shard, _without_killers(executor, self._shared, shard, choice)

    def _selected(self) -> Iterator[Call]:
        """Each waiting shard with the positions to skip. Every document must be seen first."""
        cut = self._cut_all()
        known = {entry.name.partition(".")[0] for entry in (self.stored.out / "_keys").walk()}
        calls = [
            (shard,) for shard in self._shards() if shard.name in cut or shard.name not in known
        ]
        with progress("Surveying", len(calls), "shards") as advance:
            for (shard,), result in self.executor.map(self._shared, ArticleJob.survey, calls, 5):
                if isinstance(result, LostError):
                    source = shard.file.source
                    raise RayemError(f"Reading {source} loses its worker every time: {result}")
                advance(0)
        if self.shard_log.finished:
            self._reopen_outdated()
        return (call for call in self._choices() if call[0].name not in self.shard_log.finished)

    def _choices(self) -> Iterator[Call]:
        skips = selection.skips(self._shards, self.output, self.job.reader.options, self.stored)
        return ((shard, Choice(skip)) for shard, skip in skips)

    def _cut_all(self) -> set[str]:
        cutting = Cutting(self.large)
        for task, result in self.executor.serve(self._shared, cutting):
            cutting.stepped(task.arguments[0], result)
        for part in cutting.parts:
            self.held.setdefault(part.name.partition("-")[0], {})[part.name] = part
        return {part.name for part in cutting.parts}

    def _reopen_outdated(self) -> None:
        """A repaired file can hold the first copy of a text that a later shard has kept."""
        uncopied = {}
        for shard, choice in self._choices():
            done = self.shard_log.record(shard.name)
            if done and done.selection not in (None, choice.selection):
                self.shard_log.forget(shard.name)
                self.stored.discard(shard.name, keys=False)
                large = shard.name.partition("-")[0]
                if shard.part:
                    self.held.setdefault(large, {})[shard.name] = shard
                    if shard.part.kind == "copy" and not shard.file.is_pipe:
                        uncopied[large] = Shard(large, "large", shard.inputs)
        for shard in uncopied.values():
            self.large.add(shard, self.stored.split_record(shard.name))
        self._cut_all()


def _without_killers(executor: Executor, job: Shared, shard: Shard, choice: Choice) -> Done:
    """Only a document that kills workers by itself is rejected. Any other fault ends the job."""
    log.warning("Shard %s keeps losing its worker. Looking for a document to blame.", shard.name)
    found: list[int] = []
    for _ in range(ROUNDS):
        try:
            [(_, count)] = results(executor.map(job, ShardJob.count, [(shard,)]))
            suspects = sorted({*range(count)} - {*choice.skip, *found})
            found += killers(executor, job, ShardJob.probe, [suspects], shard, count)
            call = (shard, choice._replace(killers=found))
            [(_, done)] = results(executor.map(job, ShardJob.run, [call]))
            return _unless_faulty(done)
        except LostError:
            continue
    raise RayemError(
        f"Shard {shard.name} (from {shard.file.source}) loses its worker, and no one "
        "document is to blame. Give workers more memory, or raise --task-timeout."
    )


def _unless_faulty(result: Done | RayemError) -> Done:
    if isinstance(result, RayemError):
        raise result
    return result
