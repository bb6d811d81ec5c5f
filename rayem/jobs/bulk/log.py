"""The driver's count of a job's finished shards: documents in = written + rejected + skipped."""

import json
import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from rayem.core.errors import RayemError
from rayem.jobs.bulk.listing import MOST_SHOWN
from rayem.jobs.bulk.shard import Part
from rayem.jobs.bulk.stored import Done
from rayem.storage.location import Location

log = logging.getLogger(__name__)


@dataclass
class Summary:
    """What an output holds, earlier runs of the same command included."""

    documents: int = 0
    edus: int = 0
    rejected: int = 0
    skipped: int = 0  # on request, or as records that are no article
    skipped_kinds: dict[str, int] = field(default_factory=dict)  # those of the second sort
    failed_files: int = 0


class ShardLog:
    def __init__(self, out: Location) -> None:
        self.summary = Summary()
        self.finished: set[str] = set()
        self.provenances: Counter[str] = Counter()  # documents, by their provenance as JSON
        self._out = out
        self._notes = 0
        self._index = sqlite3.connect("")  # on disk, since these grow with the corpus
        self._index.execute("create table done (shard primary key, failed, record)")
        self._index.execute("create table ids (id primary key, source)")
        self.start_clock()

    def start_clock(self) -> None:
        """The rate leaves out what earlier runs did."""
        self._started, self._edus_before = time.monotonic(), self.summary.edus

    def add(self, shard: str, done: Done) -> None:
        self.finished.add(shard)
        self._count(done, 1)
        record = json.dumps(vars(replace(done, notes=[], checksums={})))
        self._index.execute("insert into done values (?, ?, ?)", (shard, len(done.failed), record))
        for id, source in done.sources:
            self._claim_id(id, source)
        for note in done.notes:
            self._notes += 1
            if self._notes <= MOST_SHOWN:
                log.warning("%s", note)
            elif self._notes == MOST_SHOWN + 1:
                log.warning("Further such notes are in the records under %s.", self._out / "_done")

    def forget(self, shard: str) -> None:
        if done := self.record(shard):
            self.finished.remove(shard)
            self._count(done, -1)
            self._index.execute("delete from done where shard = ?", [shard])
            self._index.executemany("delete from ids where id = ?", [s[:1] for s in done.sources])

    def record(self, shard: str) -> Done | None:
        rows = self._index.execute("select record from done where shard = ?", [shard])
        return next((Done(**json.loads(row[0])) for row in rows), None)

    def records(self) -> Iterator[Done]:
        """In the order of the input."""
        rows = self._index.execute("select record from done order by shard")
        return (Done(**json.loads(row[0])) for row in rows)

    def part(self, shard: str) -> Part | None:
        done = self.record(shard)
        return Part(*done.part) if done and done.part else None

    def parts_of(self, large: str) -> list[str]:
        """The names of a large file's finished parts."""
        query = "select shard from done where shard between ? and ? order by shard"
        return [row[0] for row in self._index.execute(query, (f"{large}-0", f"{large}-:"))]

    def failed_parts(self, large: str) -> list[str]:
        query = "select shard from done where failed and shard between ? and ?"
        return [row[0] for row in self._index.execute(query, (f"{large}-0", f"{large}-:"))]

    def progress(self, total: int) -> dict[str, Any]:
        rate = (self.summary.edus - self._edus_before) / (time.monotonic() - self._started)
        counts = {"shards": total, "shards_done": len(self.finished), "edus_per_second": rate}
        numbers = asdict(self.summary)
        del numbers["skipped_kinds"]
        return numbers | counts

    def close(self) -> None:
        self._index.close()

    def _count(self, done: Done, sign: int) -> None:
        summary = self.summary
        summary.documents += sign * done.documents
        summary.edus += sign * done.edus
        summary.rejected += sign * len(done.rejected)
        summary.skipped += sign * done.skipped
        summary.failed_files += sign * len(done.failed)
        for kind, count in done.skipped_kinds.items():
            summary.skipped_kinds[kind] = summary.skipped_kinds.get(kind, 0) + sign * count
        if done.provenance:
            self.provenances[json.dumps(done.provenance)] += sign * done.documents

    def _claim_id(self, id: str, source: str) -> None:
        if first := self._index.execute("select source from ids where id = ?", [id]).fetchone():
            raise RayemError(
                f"Two documents have the id {id!r}: {first[0]} and {source}. This format has a "
                "file for each id, so rename one or use --format jsonl."
            )
        self._index.execute("insert into ids values (?, ?)", (id, source))
