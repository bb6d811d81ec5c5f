"""Which files make up which shard. New files get new shards, and finished shards keep theirs.

The plan is stored under `_plan/` in pages, and indexed on disk, so that it is never held whole.
"""

import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from rayem.core.errors import RayemError
from rayem.core.text import counted
from rayem.inputs.table import holds_many
from rayem.jobs.bulk.listing import STDIN, Input, InputFile, change_time, checksum
from rayem.jobs.bulk.shard import Shard, group, is_large
from rayem.jobs.bulk.stored import Done, Stored
from rayem.options import InputOptions, OutputOptions
from rayem.storage.location import Location
from rayem.storage.output import START_OVER, Output

PAGE_SHARDS = 50

log = logging.getLogger(__name__)
_TABLES = """
    create table shards (name primary key, page, shard);
    create index pages on shards (page);
    create table planned (uri primary key, shard, input, seen default 0);
    create table changes (shard, uri, input);
    create table new (input);
"""


class Plan:
    def __init__(
        self, output: Output, stored: Stored, options: InputOptions, writing: OutputOptions
    ) -> None:
        self.gone: set[str] = set()  # the shards of large files that have left the input
        self._output, self._stored, self._options, self._writing = output, stored, options, writing
        self.last_change = output.manifest.get("last_change", 0)  # the latest of any input file
        self._pages = output.folder / "_plan"
        self._index = sqlite3.connect("")
        self._index.executescript(_TABLES)
        for page in self._pages.walk():
            if not page.name.startswith("."):
                self._note(page.name, map(_shard, (self._pages / page.name).read_json()))

    def __iter__(self) -> Iterator[Shard]:
        rows = self._index.execute("select shard from shards order by rowid")
        return (shard for shard in (_shard(json.loads(row[0])) for row in rows) if shard.inputs)

    def update(self, inputs: Iterable[Input]) -> int:
        """Bring the plan in line with the files as they are now, and count the new ones.

        A file may change until work on it is finished, may be repaired if it failed, and may gain
        documents at its end. Any other change is refused before the output is touched.
        """
        index = self._index
        checked = self.last_change
        for item in inputs:
            latest = max(change_time(file) for file in item if file)
            self.last_change = max(self.last_change, latest)
            uri = os.fsencode(item.file.uri)
            query = "update planned set seen = 1 where uri = ? returning shard, input"
            if not (rows := index.execute(query, [uri]).fetchall()):
                index.execute("insert into new values (?)", [json.dumps(item)])
            elif self._needs_reading_again(
                rows[0][0], _input(*json.loads(rows[0][1])), item, touched=latest > checked
            ):
                row = rows[0][0], uri, json.dumps(item)
                index.execute("insert into changes values (?, ?, ?)", row)
        self._check_gone()
        self._apply_changes()

        [(planned,)] = index.execute("select count(*) from shards")
        [(added,)] = index.execute("select count(*) from new")
        new = (_input(*json.loads(row[0])) for row in index.execute("select input from new"))
        shards = group(new, self._options, self._writing.shard_bytes, planned)
        while page := list(islice(shards, PAGE_SHARDS)):
            name = f"{int(page[0].name):09}.json"
            self._note(name, page)
            self._write(name)
        return int(added)

    def close(self) -> None:
        self._index.close()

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
        for before, now in pairs:
            recorded = checksums.get(now.uri) if before and now else None
            if recorded and before and now and self._has_grown(before, now, recorded):
                return True
            if (file := now or before) and (recorded is None or recorded != checksum(file)):
                raise changed(file, self._output.folder)
        return False

    def _has_grown(self, before: InputFile, now: InputFile, recorded: str) -> bool:
        longer = now.size > before.size and holds_many(now.name, self._options)
        return longer and checksum(now, before.size) == recorded

    def _outcome(self, shard: str, file: InputFile) -> tuple[dict[str, Any] | None, bool]:
        """The checksums of a finished shard's files, and whether this file failed."""
        if record := self._stored.split_record(shard):
            return record["checksums"], record.get("failed", False)
        done = Done.read(self._output.folder, shard) if self._stored.has_record(shard) else None
        if done is None or not done.fingerprint:
            return None, False
        return done.checksums, any(failure["source"] == file.source for failure in done.failed)

    def _check_gone(self) -> None:
        """A renamed file would give its documents twice, and a deleted one would leave its own."""
        [(count,)] = self._index.execute("select count(*) from planned where not seen")
        gone = self._index.execute("select shard, uri, input from planned where not seen")
        for number, (shard, uri, item) in enumerate(gone):
            if number == 0:
                more = f" (with {counted(count - 1, 'other file')})" * (count > 1)
                source, out = _input(*json.loads(item)).file.source, self._output.folder
                told = f"{source}{more} has left the input since {out} was begun."
                if not self._writing.allow_incomplete:
                    raise RayemError(
                        f"{told} Put it back, keep its documents with --allow-incomplete, "
                        "or start over with --overwrite."
                    )
                log.warning("%s What was read of it stays in the output.", told)
            if self._get(shard).kind == "large":
                self.gone.add(shard)
            elif not self._stored.has_record(shard):
                self._index.execute("insert into changes values (?, ?, null)", (shard, uri))

    def _apply_changes(self) -> None:
        """Old results go first, so that a kill in between leaves none that the plan disowns."""
        changes: dict[str, dict[str, Input | None]] = {}
        for name, uri, item in self._index.execute("select * from changes"):
            changes.setdefault(name, {})[os.fsdecode(uri)] = item and _input(*json.loads(item))
        if changes:
            self._output.reopen()
        pages: set[tuple[str]] = set()
        for name, files in changes.items():
            shard, inputs = self._get(name), []
            for item in filter(None, (files.get(old.file.uri, old) for old in shard.inputs)):
                grown = is_large(item.file, self._options, self._writing.shard_bytes)
                if grown and shard.kind == "files" and item.file.uri in files:
                    self._index.execute("insert into new values (?)", [json.dumps(item)])
                else:
                    inputs.append(item)
            if shard.kind == "large":
                self._stored.delete([f"_split/{name}.json"])
            else:
                self._stored.discard(name)
            query = "update shards set shard = ? where name = ? returning page"
            pages.update(self._index.execute(query, (json.dumps([*shard[:2], inputs]), name)))
        for (page,) in pages:
            self._write(page)

    def _get(self, name: str) -> Shard:
        [(shard,)] = self._index.execute("select shard from shards where name = ?", [name])
        return _shard(json.loads(shard))

    def _note(self, page: str, shards: Iterable[Shard]) -> None:
        for shard in shards:
            row = shard.name, page, json.dumps(shard[:3])
            self._index.execute("insert into shards values (?, ?, ?)", row)
            rows = [(os.fsencode(i.file.uri), shard.name, json.dumps(i)) for i in shard.inputs]
            self._index.executemany("replace into planned values (?, ?, ?, 0)", rows)

    def _write(self, page: str) -> None:
        rows = self._index.execute("select shard from shards where page = ? order by rowid", [page])
        (self._pages / page).write(f"[{', '.join(row[0] for row in rows)}]".encode())


def changed(file: InputFile, out: Location) -> RayemError:
    return RayemError(f"{file.source} has changed since {out} was begun. {START_OVER}")


def _version(file: InputFile | None) -> tuple[int, str] | None:
    return (file.size, file.stamp) if file else None


def _shard(row: list[Any]) -> Shard:
    name, kind, inputs = row
    return Shard(name, kind, [_input(*item) for item in inputs])


def _input(file: list[Any], edus: list[Any] | None) -> Input:
    return Input(InputFile(*file), InputFile(*edus) if edus else None)
