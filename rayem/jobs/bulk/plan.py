"""Which files make up which shard. New files get new shards, and finished shards keep theirs.

The plan is stored under `_plan/` in pages, and indexed on disk, so that it is never held whole.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import Any

from rayem.core.errors import RayemError
from rayem.core.text import counted
from rayem.jobs.bulk.grouping import group, shard_size
from rayem.jobs.bulk.listing import STDIN, Input, InputFile, change_time, checksum
from rayem.jobs.bulk.reading import Reader
from rayem.jobs.bulk.shard import Shard
from rayem.jobs.bulk.stored import Done, Stored
from rayem.options import OutputOptions
from rayem.storage.index import Index
from rayem.storage.location import Location
from rayem.storage.output import START_OVER, Output

PAGE_FILES = 2000  # A page ends with the shard that brings it to so many.

log = logging.getLogger(__name__)
Changes = dict[str, dict[str, Input | None]]  # by shard and URI; None for a file that is gone


class Plan:
    def __init__(
        self, output: Output, stored: Stored, reader: Reader[Any], writing: OutputOptions
    ) -> None:
        self.gone: set[str] = set()  # the shards of large files that have left the input
        self.grown: set[str] = set()  # the shards whose files have gained documents at their end
        self.large: list[str] = []  # the shards that are large files
        self.shard_bytes = shard_size(writing)  # `update` fits it to the input
        self._output, self._stored, self._reader, self._writing = output, stored, reader, writing
        self.last_change = output.manifest.get("last_change", 0)  # the latest of any input file
        self._pages = output.folder / "_plan"
        self._shards = Index()  # by name: the page that holds the shard, and the shard
        self._unseen = Index()  # by URI: each planned file with its shard, until `update` meets it
        pages = (entry.name for entry in self._pages.walk() if not entry.name.startswith("."))
        read = stored.background.ahead(lambda page: (self._pages / page).read_json(), pages, 4)
        for page, rows in read:
            self._add_page(page, rows)
            self._unseen.update((item[0][0], (row[0], item)) for row in rows for item in row[2])

    def get(self, name: str) -> Shard | None:
        """None too for a shard whose files have all left it."""
        found = self._shards.get(name)
        return _shard(found[1]) if found and found[1][2] else None

    def without(self, names: Container[str]) -> Iterator[Shard]:
        return filter(None, (self.get(name) for name in self._shards if name not in names))

    def update(self, inputs: Iterable[Input], *, quick: bool) -> int:
        """Bring the plan in line with the files as they are now, and count the new ones.

        A file may change until work on it is finished, may be repaired if it failed, and may gain
        documents at its end. The files of a parse may change and go as that output grows. Any other
        change is refused before the output is touched.
        """
        checked, new = self.last_change, Index()
        changes: Changes = defaultdict(dict)
        origins, text = set(), 0.0
        for item in inputs:
            text += self._reader.text_bytes(item.file) if quick else 0
            origins.add(item.file.origin)
            latest = max(change_time(file) for file in item if file)
            self.last_change = max(self.last_change, latest)
            name, old = self._unseen.pop(item.file.uri, (None, None))
            if name is None:
                new[item.file.uri] = item
            elif self._needs_reading_again(name, _input(old), item, touched=latest > checked):
                changes[name][item.file.uri] = item
        self.shard_bytes = shard_size(self._writing, text)
        self._check_gone(changes, origins - {""})
        self._apply(changes, new)
        files, first = map(_input, new.rows()), len(self._shards)
        for rows in _in_pages(group(files, self._reader, self.shard_bytes, first)):
            self._add_page(page := f"{int(rows[0][0]):09}.json", rows)
            (self._pages / page).write(json.dumps(rows).encode())
        return len(new)

    def _add_page(self, page: str, rows: list[Any]) -> None:
        self._shards.update((row[0], (page, row)) for row in rows)
        self.large += [name for name, kind, _ in rows if kind == "large"]

    def _needs_reading_again(self, shard: str, old: Input, new: Input, *, touched: bool) -> bool:
        pairs = [pair for pair in zip(old, new, strict=True) if len(set(map(_version, pair))) > 1]
        if not pairs and touched:  # A file can change and keep its size and time.
            known = self._outcome(shard, old.file)[0] or {}
            files = [file for file in new if file and known.get(file.uri)]
            pairs = [(file, file) for file in files if known[file.uri] != checksum(file)]
        if not pairs:
            return False
        if old.file.is_pipe:  # its parts are compared as they arrive
            return True
        if old.file.name == STDIN:
            raise changed(old.file, self._output.folder)
        checksums, failed = self._outcome(shard, old.file)
        if checksums is None or failed:
            return True
        if old.file.sha256 and old.file.sha256 == new.file.sha256:
            return False
        if old.file.origin and old.file.origin == new.file.origin:
            return True
        for before, now in pairs:
            recorded = checksums.get(now.uri) if before and now else None
            if recorded and before and now and self._has_grown(before, now, recorded):
                self.grown.add(shard)
                return True
            if (file := now or before) and (recorded is None or recorded != checksum(file)):
                raise changed(file, self._output.folder)
        return False

    def _has_grown(self, before: InputFile, now: InputFile, recorded: str) -> bool:
        longer = now.size > before.size and self._reader.holds_many(now)
        return longer and checksum(now, before.size) == recorded

    def _outcome(self, shard: str, file: InputFile) -> tuple[dict[str, Any] | None, bool]:
        """The checksums of a finished shard's files, and whether this file failed."""
        if record := self._stored.split_record(shard):
            return record["checksums"], record.get("failed", False)
        done = Done.read(self._output.folder, shard) if self._stored.has_record(shard) else None
        if done is None or not done.fingerprint:
            return None, False
        return done.checksums, any(failure["source"] == file.source for failure in done.failed)

    def _check_gone(self, changes: Changes, origins: set[str]) -> None:
        """A renamed file would give its documents twice, and a deleted one would leave its own."""
        out, left = self._output.folder, Index()
        for name, (row, _) in self._unseen.rows():
            if (file := InputFile(*row)).origin in origins:
                changes[name][file.uri] = None
            else:
                left[file.uri] = name, file.source
        for number, (uri, (name, source)) in enumerate(left.items()):
            if number == 0:
                more = f" (with {counted(len(left) - 1, 'other file')})" * (len(left) > 1)
                told = f"{source}{more} has left the input since {out} was begun."
                if not self._writing.allow_incomplete:
                    raise RayemError(
                        f"{told} Put it back, keep its documents with --allow-incomplete, "
                        "or start over with --overwrite."
                    )
                log.warning("%s What was read of it stays in the output.", told)
            if _shard(self._shards[name][1]).kind == "large":
                self.gone.add(name)
            elif not self._stored.has_record(name):
                changes[name][uri] = None
            elif name in changes:
                raise RayemError(
                    f"The documents of {source}, which is gone, share a file of {out} with others "
                    "that must be read again. Put it back, or start over with --overwrite."
                )

    def _apply(self, changes: Changes, new: Index) -> None:
        """Old results go first, so that a kill in between leaves none that the plan disowns."""
        if changes:
            self._output.reopen()
        for name, files in changes.items():
            page, row = self._shards[name]
            shard, inputs = _shard(row), []
            for item in filter(None, (files.get(old.file.uri, old) for old in shard.inputs)):
                grown = self._reader.is_large(item.file, self.shard_bytes)
                if grown and shard.kind == "files" and item.file.uri in files:
                    new[item.file.uri] = item
                else:
                    inputs.append(item)
            if shard.kind == "large":
                self._stored.delete([f"_split/{name}.json"])
            else:
                self._stored.discard(name)
            self._shards[name] = page, (name, shard.kind, inputs)
        for file in {self._pages / self._shards[name][0] for name in changes}:
            file.write(json.dumps([self._shards[row[0]][1] for row in file.read_json()]).encode())


def changed(file: InputFile, out: Location) -> RayemError:
    return RayemError(f"{file.source} has changed since {out} was begun. {START_OVER}")


def _in_pages(shards: Iterable[Shard]) -> Iterator[list[Any]]:
    rows, files = [], 0
    for shard in shards:
        rows.append(shard[:3])
        if (files := files + len(shard.inputs)) >= PAGE_FILES:
            yield rows
            rows, files = [], 0
    if rows:
        yield rows


def _version(file: InputFile | None) -> tuple[int, str] | None:
    return (file.size, file.stamp) if file else None


def _shard(row: list[Any]) -> Shard:
    name, kind, inputs = row
    return Shard(name, kind, list(map(_input, inputs)))


def _input(row: list[Any]) -> Input:
    file, edus = row
    return Input(InputFile(*file), InputFile(*edus) if edus else None)
