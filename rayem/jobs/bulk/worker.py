"""A worker's part in a bulk job: one shard. A result is written first, and recorded last."""

import os
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple, Self

from rayem.core.errors import FailedFile, RayemError, Rejection, Skipped
from rayem.core.text import counted, first_line
from rayem.jobs.bulk.cutting import Cutter
from rayem.jobs.bulk.listing import ChangedError, Input, InputFile, confirm
from rayem.jobs.bulk.log import Summary
from rayem.jobs.bulk.reading import Reader
from rayem.jobs.bulk.shard import Part, Shard
from rayem.jobs.bulk.stored import Done
from rayem.jobs.executor import KILLER, Job
from rayem.legacy.outputs import options_of
from rayem.storage.output import Output, fingerprint
from rayem.text.annotator import is_machine_fault


class Choice(NamedTuple):
    """Positions in a shard: those that --sample or --dedupe skip, and those that kill workers."""

    skip: Collection[int] = ()
    killers: Collection[int] = ()

    @property
    def selection(self) -> str:
        return fingerprint(sorted(self.skip))


@dataclass
class ShardJob(Job, ABC):
    """What prepare, parse and extract each give the engine."""

    title: ClassVar[str]
    reader: Reader[Any]
    settings: dict[str, Any]  # all that decides the results

    @abstractmethod
    def result(self, shard: Shard, choice: Choice, done: Done) -> Any:
        """What `save` writes. Each of the shard's documents is counted in `done`."""

    @abstractmethod
    def try_item(self, item: Any, given: Input) -> Rejection | bool:
        """Whether this one item of a file gives a result, or why it is rejected."""

    @abstractmethod
    def save(self, name: str, result: Any, done: Done) -> None: ...

    @abstractmethod
    def results(self, name: str, done: Done) -> list[str]:
        """The files that `save` writes for the shard of this name."""

    def continuing(self, output: Output) -> Self:
        """The job as the output was begun. Its stored settings keep every fingerprint the same."""
        reader = replace(
            self.reader, options=options_of(output, self.settings, self.reader.options)
        )
        return replace(self, reader=reader, settings=output.manifest["settings"])

    def check_input(self) -> None:
        """Fail if something that the job reads beside its input files has changed."""

    def get_ready(self, files: Iterable[InputFile]) -> None:
        """Fail now if what the workers need for these files cannot be had."""

    def fetch(self) -> None:
        """Download what the workers will need, or fail now."""

    def written(self, summary: Summary) -> str:
        """What the output holds, for the last line of the log."""
        return f"{counted(summary.documents, 'document')} ({counted(summary.edus, 'EDU')})"

    def shortfall(self, summary: Summary) -> str | None:
        """Why the output is not whole, although all its input was read."""
        return None

    def reads(self) -> list[str]:
        """The locations that the job reads beside those of its input options."""
        return []

    def memory(self) -> int:
        """The bytes that one worker needs for a large model, or else 0."""
        return 0

    def is_quick(self) -> bool:
        """Whether a megabyte of text takes only seconds, so that shards may grow."""
        return False

    def run(self, shard: Shard, choice: Choice) -> Done | RayemError:
        """A fault that may pass is returned, so that the driver can try the shard again later."""
        try:
            return self._run(shard, choice)
        except ChangedError as error:
            return error
        except Exception as error:
            if isinstance(error, OSError | RayemError) or not is_machine_fault(error):
                raise
            return RayemError(
                f"A worker's memory or GPU failed on {shard.file.source}: {first_line(error)}. "
                "Run the same command again with fewer workers, or with more memory."
            )

    def probe(self, positions: Sequence[int], shard: Shard, count: int) -> None:
        """Work on these of the shard's documents and write nothing, to see if they kill."""
        self.result(shard, Choice({*range(count)} - {*positions}), Done())

    def count(self, shard: Shard) -> int:
        return sum(1 for _ in self.reader.items(shard))

    def cut(
        self, shard: Shard, after: Part | None, size: int, most_copies: int, spent: list[str]
    ) -> list[Part]:
        """A step of cutting a large file. It first deletes the copies that have been worked on."""
        self.reader.out.delete_all(spent)
        return self._cutter.step(shard, after, size, most_copies)

    def fingerprint(self, shard: Shard) -> str:
        return fingerprint([self.settings, shard.identity])

    def write(self, name: str, data: bytes, done: Done) -> None:
        """Write a shard's one result file, and note in its record how to know it again."""
        stamp = (self.reader.out / name).write_stamped(data)
        done.file = {"name": name, "sha256": sha256(data).hexdigest(), "stamp": stamp}

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.reader)

    def _run(self, shard: Shard, choice: Choice) -> Done:
        out, started = self.reader.out, time.perf_counter()
        done = Done(part=shard.part and list(shard.part), selection=choice.selection)
        result = self.result(shard, choice, done)
        for file in (file for given in shard.inputs for file in given if file):
            if shard.kind == "files" and os.path.isabs(file.uri):  # the plan has an object's ETag
                done.checksums[file.uri] = confirm(
                    file, lambda: (Done.read(out, shard.name) or Done()).checksums
                )
        if done.documents:
            self.save(shard.name, result, done)
        done.fingerprint, done.seconds = self.fingerprint(shard), time.perf_counter() - started
        done.write(out, shard.name)
        return done


def chosen(items: list[Any], choice: Choice) -> list[Any]:
    """The items, with None for those to skip, and a rejection for those that kill workers."""
    for k in choice.skip:
        items[k] = None
    for k in choice.killers:
        if not isinstance(killer := items[k], Rejection | Skipped | None):
            items[k] = Rejection(killer.id, killer.source, KILLER)
    return items


def count_others(items: Sequence[Any], done: Done) -> None:
    """Notes the items that are no documents."""
    done.skipped_kinds = dict(Counter(x.kind for x in items if isinstance(x, Skipped)))
    done.skipped = sum(item is None for item in items) + sum(done.skipped_kinds.values())
    done.rejected = [asdict(item) for item in items if type(item) is Rejection]
    done.failed = [asdict(item) for item in items if isinstance(item, FailedFile)]
