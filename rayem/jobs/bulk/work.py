"""Handing the waiting shards to the workers, with the parts of large files as they are cut."""

import logging
from collections.abc import Iterable, Iterator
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
from rayem.jobs.bulk.worker import Choice, ShardJob
from rayem.jobs.executor import Executor, LostError, Shared, killers, results
from rayem.jobs.progress import Advance, progress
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
        return (shard for shard in self._shards() if shard.name not in self.shard_log.finished)

    def run(self) -> None:
        options = self.job.reader.options
        if options.sample or options.dedupe:
            calls = self._selected()
        else:
            calls = ((shard, Choice()) for shard in self.waiting())
        before = len(self.shard_log.finished)
        self._known = before + sum(1 for _ in self.waiting())
        self.output.report(self.shard_log.progress(self._total()))
        with progress(self.job.title, lambda: self._total() - before, "shards") as advance:
            self._map(calls, advance)
            while parts := self.large.next_round(self.executor, self._shared):
                self._known += len(parts)
                self._map(((part, Choice()) for part in parts), advance)
                self.large.record_ended()
                if any(shard.part and shard.part.kind == "copy" for shard in parts):
                    self.stored.delete_copies()

    @cached_property
    def _shared(self) -> Shared:
        return self.executor.share(self.job)

    def _total(self) -> int:
        return self._known + self.large.expected

    def _shards(self) -> Iterator[Shard]:
        for shard in self.plan:
            if shard.kind != "large":
                yield shard
                continue
            held = self.held.get(shard.name, {})
            for name in sorted({*held, *self.shard_log.parts_of(shard.name)}):
                yield held.get(name) or Shard(name, "part", shard.inputs, self.shard_log.part(name))

    def _map(self, calls: Iterable[Call], advance: Advance) -> None:
        """A shard that meets a fault is put off, so that the others go on meanwhile."""

        def add(shard: Shard, done: Done) -> None:
            self.shard_log.add(shard.name, done)
            advance(done.edus)
            self.output.report(self.shard_log.progress(self._total()))

        put_off, faults = [], 0
        for call, result in self.executor.map(self._shared, ShardJob.run, calls, attempts=2):
            if isinstance(result, Done):
                add(call[0], result)
                continue
            put_off.append((*call, result))
            faults += isinstance(result, RayemError)
            if faults > MOST_FAULTS + self.executor.most_workers:
                raise result
        for shard, choice, trouble in put_off:
            add(shard, _finish_failed(self.executor, self._shared, shard, choice, trouble))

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
        skips = selection.skips(self._shards, self.output, self.job.reader.options)
        return ((shard, Choice(skip)) for shard, skip in skips)

    def _cut_all(self) -> set[str]:
        names = set()
        while parts := self.large.next_round(self.executor, self._shared):
            for part in parts:
                self.held.setdefault(part.name.partition("-")[0], {})[part.name] = part
                names.add(part.name)
        return names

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
            self.large.add(shard)
        self._cut_all()


def _finish_failed(
    executor: Executor, job: Shared, shard: Shard, choice: Choice, trouble: Exception
) -> Done:
    """Only a document that kills workers by itself is rejected. Any other fault ends the job."""
    if not isinstance(trouble, LostError):
        [(_, result)] = executor.map(job, ShardJob.run, [(shard, choice)], attempts=2)
        if not isinstance(result, LostError):
            return _done(result)
    log.warning("Shard %s lost its worker twice. Looking for a document to blame.", shard.name)
    found: list[int] = []
    for _ in range(ROUNDS):
        try:
            [(_, count)] = results(executor.map(job, ShardJob.count, [(shard,)]))
            suspects = sorted({*range(count)} - {*choice.skip, *found})
            found += killers(executor, job, ShardJob.probe, [suspects], shard, count)
            call = (shard, choice._replace(killers=found))
            [(_, done)] = results(executor.map(job, ShardJob.run, [call]))
            return _done(done)
        except LostError:
            continue
    raise RayemError(
        f"Shard {shard.name} (from {shard.file.source}) loses its worker, and no one "
        "document is to blame. Give workers more memory, or raise --task-timeout."
    )


def _done(result: Done | RayemError) -> Done:
    if isinstance(result, RayemError):
        raise result
    return result
