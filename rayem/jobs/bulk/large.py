"""The driver's side of large files: which have parts to come, and which are done."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any

from rayem.jobs.bulk.listing import confirm
from rayem.jobs.bulk.log import ShardLog
from rayem.jobs.bulk.plan import changed
from rayem.jobs.bulk.reading import Reader, copy_name
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stdin import StandardInput
from rayem.jobs.bulk.stored import Stored

MOST_SPENT = 1000  # copies that one step deletes, which is one request to a bucket


@dataclass(eq=False)
class LargeFile:
    shard: Shard
    after: Part | None  # the last part that is cut
    expected: int  # an estimate of the parts to come
    checksums: dict[str, str | None]  # from an earlier run that read the whole file
    # Its earlier bytes are the same, so a part differs only if its reader does.
    grown: bool = False
    unfinished: int = 0  # parts that are cut
    failures: int = 0  # workers in a row that died while cutting it

    @property
    def is_cut(self) -> bool:
        return bool(self.after and self.after.last)


class LargeFiles:
    def __init__(
        self,
        stored: Stored,
        shard_log: ShardLog,
        reader: Reader[Any],
        size: int,
        stdin: StandardInput | None,
    ) -> None:
        self.size = size  # of a part, in bytes of text
        self.waiting: deque[LargeFile] = deque()  # They have parts to come, and no worker.
        self.pipe: LargeFile | None = None  # standard input, until the driver has read it all
        self.expected = 0  # an estimate of the parts that are not cut yet
        self.found = 0  # the parts that were cut and had to be worked on
        # --dedupe and --sample read every part twice, and may reopen one that is finished.
        self._holding = bool(reader.options.dedupe or reader.options.sample)
        self._stored, self._log, self._reader, self._stdin = stored, shard_log, reader, stdin
        self._unrecorded: dict[str, LargeFile] = {}
        self._spent: list[str] = []

    def __iter__(self) -> Iterator[Shard]:
        """The files that have parts to come, before any cutting has begun."""
        return (file.shard for file in (self.pipe, *self.waiting) if file)

    def add(self, shard: Shard, record: dict[str, Any] | None, *, grown: bool = False) -> None:
        """Cutting goes on after the finished parts at the start, if the file is still the same."""
        after = None
        while not (after and after.last):
            part = self._log.part(shard.piece(after.number + 1 if after else 0).name)
            if part is None or part.stamp != shard.file.stamp:
                break
            after = part
        parts = ceil(self._reader.text_bytes(shard.file) / self.size)
        expected = max(parts - (after.number + 1 if after else 0), 1)
        file = LargeFile(shard, after, expected, (record or {}).get("checksums", {}), grown)
        self._unrecorded[shard.name] = file
        if file.is_cut:
            return
        self.expected += file.expected
        if shard.file.is_pipe:
            self.pipe = file
        else:
            self.waiting.append(file)

    def take(self, file: LargeFile, parts: Iterable[Part]) -> list[Shard]:
        """The parts as shards to work on, without those that an earlier run has done."""
        shards = []
        for part in parts:
            self._note(file, part)
            if (shard := file.shard.piece(part.number, part)).name in self._log.finished:
                self._spend(shard)
            else:
                shards.append(shard)
        file.unfinished += len(shards)
        self.found += len(shards)
        self._record_if_done(file)
        return shards

    def read_pipe(self, most: int, *, wait: bool) -> list[Shard]:
        """The parts that standard input has brought."""
        if not (self._stdin and (file := self.pipe)):
            return []
        if len(self._spent) >= most:
            self._stored.out.delete_all(self.spent())
        shards = self.take(file, self._stdin.step(file.shard, most, wait=wait))
        self.pipe = None if file.is_cut else file
        return shards

    def finish(self, shard: Shard) -> None:
        """The work on a shard is done and recorded."""
        if file := self._unrecorded.get(shard.name.partition("-")[0]):
            file.unfinished -= 1
            self._spend(shard)
            self._record_if_done(file)

    def spent(self) -> list[str]:
        """Copies that are no longer needed, for the caller to delete."""
        names, self._spent = self._spent[:MOST_SPENT], self._spent[MOST_SPENT:]
        return names

    def record_all(self) -> None:
        """Called when all the parts are done. A file that changed meanwhile is an error."""
        for file in list(self._unrecorded.values()):
            self._record(file)
        self._stored.background.finish()

    def _spend(self, shard: Shard) -> None:
        if shard.part and shard.part.kind == "copy" and not self._holding:
            self._spent.append(copy_name(shard.name))

    def _record_if_done(self, file: LargeFile) -> None:
        if file.is_cut and not (file.unfinished or self._holding):
            self._record(file)

    def _record(self, file: LargeFile) -> None:
        def write(name: str, failed: bool) -> None:
            assert file.after
            checksums = {file.shard.file.uri: confirm(file.shard.file, lambda: file.checksums)}
            record = {"parts": file.after.number + 1, "checksums": checksums, "failed": failed}
            (self._stored.out / f"_split/{name}.json").write_json(record)

        del self._unrecorded[name := file.shard.name]
        self._stored.background.start(write, name, bool(self._log.failed_parts(name)))

    def _note(self, file: LargeFile, part: Part) -> None:
        old = self._log.part(file.shard.piece(part.number).name)
        if old and (old.digest != part.digest or (part.last and not old.last)):
            grew = file.grown or (old.last and part.end > old.end)
            self._discard_from(file, part.number, allowed=grew or old.stamp == part.stamp)
        counted = file.expected if part.last else int(file.expected > 1)
        self.expected, file.expected = self.expected - counted, file.expected - counted
        file.after, file.failures = part, 0

    def _discard_from(self, file: LargeFile, number: int, *, allowed: bool) -> None:
        """A repaired file replaces what was read of it from the first difference on."""
        failed, first = self._log.failed_parts(file.shard.name), file.shard.piece(number).name
        if not allowed and not failed:
            raise changed(file.shard.file, self._stored.out)
        later = [name for name in self._log.parts_of(file.shard.name) if name >= first]
        # Records of failure go last, so that the repair is still allowed after a kill.
        for name in sorted(later, key=lambda name: name in failed):
            self._log.forget(name)
            self._stored.discard(name)
