"""The driver's side of large files: which have parts to come, and which worker cuts each."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from typing import Any

from rayem.core.errors import RayemError
from rayem.jobs.bulk.listing import confirm
from rayem.jobs.bulk.log import ShardLog
from rayem.jobs.bulk.plan import changed
from rayem.jobs.bulk.reading import Reader
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stdin import StandardInput
from rayem.jobs.bulk.stored import Stored
from rayem.jobs.bulk.worker import ShardJob
from rayem.jobs.executor import Executor, LostError, Shared

PARTS_A_WORKER = 16  # in a round, so that little time is spent waiting for its last part
ROUND_SECONDS = 20.0  # of cutting, after which work starts on however few parts there are
MOST_FAILURES = 5  # in a row, on one file
MOST_CUTTERS = 1024  # workers that are asked which files they have open

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _File:
    shard: Shard
    after: Part | None  # the last part that is cut
    expected: int  # an estimate of the parts to come
    checksums: dict[str, str | None]  # from an earlier run that read the whole file
    grown: bool = (
        False  # Its earlier bytes are the same, so a part differs only if its reader does.
    )
    failures: int = 0  # workers in a row that died while cutting it


class LargeFiles:
    def __init__(
        self,
        stored: Stored,
        shard_log: ShardLog,
        reader: Reader[Any],
        size: int,
        stdin: StandardInput | None,
    ) -> None:
        self.expected = 0  # an estimate of the parts that are not cut yet
        self._stored, self._log, self._reader, self._size = stored, shard_log, reader, size
        self._stdin = stdin
        self._waiting: deque[_File] = deque()
        self._begun: list[_File] = []
        self._ended: list[_File] = []

    def __iter__(self) -> Iterator[Shard]:
        """The files whose cutting has not begun."""
        return (file.shard for file in self._waiting)

    def add(self, shard: Shard, *, grown: bool = False) -> None:
        """Cutting goes on after the finished parts at the start, if the file is still the same."""
        after = None
        while not (after and after.last):
            part = self._log.part(shard.piece(after.number + 1 if after else 0).name)
            if part is None or part.stamp != shard.file.stamp:
                break
            after = part
        checksums = (self._stored.split_record(shard.name) or {}).get("checksums", {})
        parts = ceil(self._reader.text_bytes(shard.file) / self._size)
        file = _File(shard, after, max(parts - (after.number + 1 if after else 0), 1), checksums)
        file.grown = grown
        if after and after.last:
            self._ended.append(file)
        else:
            self._waiting.append(file)
            self.expected += file.expected

    def next_round(self, executor: Executor, job: Shared) -> list[Shard]:
        """The next parts to work on. It is empty only when all the files are cut."""
        ready: list[Shard] = []
        wanted, deadline = PARTS_A_WORKER * executor.most_workers, time.monotonic() + ROUND_SECONDS
        while (self._begun or self._waiting) and len(ready) < wanted:
            paused = False
            for file, parts in self._step(executor, job, wanted - len(ready)):
                paused |= file.shard.file.is_pipe and not parts
                for part in parts:
                    ready += self._take(file, part)
            if ready and (paused or time.monotonic() > deadline):
                break
        return ready

    def record_ended(self) -> None:
        """Called when the parts so far are done. A file that changed meanwhile is an error."""
        failed = [bool(self._log.failed_parts(file.shard.name)) for file in self._ended]
        with ThreadPoolExecutor(16) as threads:
            list(threads.map(self._record, self._ended, failed))
        self._ended = []

    def _record(self, file: _File, failed: bool) -> None:
        assert file.after
        checksums = {file.shard.file.uri: confirm(file.shard.file, lambda: file.checksums)}
        record = {"parts": file.after.number + 1, "checksums": checksums, "failed": failed}
        (self._stored.out / f"_split/{file.shard.name}.json").write_json(record)

    def _step(
        self, executor: Executor, job: Shared, room: int
    ) -> Iterator[tuple[_File, list[Part]]]:
        """One step on as many files as there are workers."""
        try:
            places = self._assign(executor, job)
        except LostError as error:
            _count_failure((self._begun or self._waiting)[0], error)
            return
        most, steps = max(room // max(len(places), 1), 1), {}
        for file, place in places.items():
            if not file.shard.file.is_pipe:
                call = file.shard, file.after, self._size, most
                steps[file] = executor.submit(job, ShardJob.cut, call, place)
        for file in places:
            try:
                if file in steps:
                    yield file, executor.get(steps[file])
                elif self._stdin:
                    yield file, self._stdin.step(file.shard, most)
            except LostError as error:
                _count_failure(file, error)

    def _assign(self, executor: Executor, job: Shared) -> dict[_File, float]:
        """A place in the pool for each file. A stream stays with the worker that has it open."""
        most = min(executor.reserve(len(self._begun) + len(self._waiting)), MOST_CUTTERS)
        all_places = [number / most for number in range(most)]
        answers = [executor.submit(job, ShardJob.open_files, (), place) for place in all_places]
        free: dict[str, float] = {}  # a place for each worker that has no file open
        places: dict[_File, float] = {}
        begun = {(file.shard.name, file.after): file for file in self._begun}
        for place, answer in zip(all_places, answers, strict=True):
            worker, open_files = executor.get(answer)
            if held := [begun[key] for key in open_files if key in begun]:
                places |= dict.fromkeys(held, place)
            else:
                free[worker] = place
        unassigned = [file for file in self._begun if file not in places]
        for place in free.values():
            if not unassigned and self._waiting:
                unassigned.append(self._waiting.popleft())
                self._begun += unassigned
            if unassigned:
                places[unassigned.pop(0)] = place
        return places

    def _take(self, file: _File, part: Part) -> list[Shard]:
        """The part as a shard to work on, unless an earlier run has done the same documents."""
        shard = file.shard.piece(part.number, part)
        old = self._log.part(shard.name)
        if old and (old.digest != part.digest or (part.last and not old.last)):
            grew = file.grown or (old.last and part.end > old.end)
            self._discard_from(file, part.number, allowed=grew or old.stamp == part.stamp)
        counted = file.expected if part.last else int(file.expected > 1)
        self.expected, file.expected = self.expected - counted, file.expected - counted
        file.after, file.failures = part, 0
        if part.last:
            self._begun.remove(file)
            self._ended.append(file)
        return [] if shard.name in self._log.finished else [shard]

    def _discard_from(self, file: _File, number: int, *, allowed: bool) -> None:
        """A repaired file replaces what was read of it from the first difference on."""
        failed, first = self._log.failed_parts(file.shard.name), file.shard.piece(number).name
        if not allowed and not failed:
            raise changed(file.shard.file, self._stored.out)
        later = [name for name in self._log.parts_of(file.shard.name) if name >= first]
        # Records of failure go last, so that the repair is still allowed after a kill.
        for name in sorted(later, key=lambda name: name in failed):
            self._log.forget(name)
            self._stored.discard(name)


def _count_failure(file: _File, error: LostError) -> None:
    file.failures += 1
    source = file.shard.file.source
    if file.failures == MOST_FAILURES:
        raise RayemError(f"Reading {source} loses its worker every time: {error}") from None
    log.warning("Cutting %s again from where it was, since %s.", source, error)
    time.sleep(1)  # for the other workers to answer again, so that they keep their files
