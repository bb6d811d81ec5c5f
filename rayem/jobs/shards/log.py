"""The driver's account of a bulk job: documents in = documents out + rejected + skipped."""

import json
import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import islice
from typing import Any

from rayem.core.errors import RayemError
from rayem.jobs.shards.plan import Shard
from rayem.jobs.shards.worker import Done, ShardJob
from rayem.storage.location import Location

MOST_SHOWN = 5  # notes and rejections on standard error

log = logging.getLogger(__name__)


@dataclass
class Summary:
    """What an output holds, earlier runs of the same command included."""

    documents: int = 0
    edus: int = 0
    rejected: int = 0
    skipped: int = 0


class ShardLog:
    def __init__(self, out: Location) -> None:
        self.summary = Summary()
        self.finished: set[str] = set()
        self.provenances: Counter[str] = Counter()  # documents, by their provenance as JSON
        self._out = out
        self._notes = 0
        self._started, self._edus_before = time.monotonic(), 0
        self._index = sqlite3.connect("")  # on disk: these grow with the corpus
        self._index.execute("create table rejected (shard, line)")
        self._index.execute("create table files (shard, line)")
        self._index.execute("create table ids (id primary key, source)")

    def recover(self, job: ShardJob, shards: Iterable[Shard]) -> None:
        """Count the shards that are recorded, and whose results are still what was written."""
        recorded = {entry.name for entry in (self._out / "_done").walk()}
        candidates = (shard for shard in shards if f"{shard.name}.json" in recorded)
        with ThreadPoolExecutor(16) as threads:
            while page := list(islice(candidates, 64)):
                for shard, done in zip(page, threads.map(self._sound, page), strict=True):
                    if done and done.fingerprint == job.fingerprint(shard):
                        done.notes = []
                        self.add(shard, done)
        self._started, self._edus_before = time.monotonic(), self.summary.edus

    def add(self, shard: Shard, done: Done) -> None:
        self.finished.add(shard.name)
        self.summary.documents += done.documents
        self.summary.edus += done.edus
        self.summary.rejected += len(done.rejected)
        self.summary.skipped += done.skipped
        if done.provenance:
            self.provenances[json.dumps(done.provenance)] += done.documents
        lines = [(shard.name, json.dumps(rejection)) for rejection in done.rejected]
        self._index.executemany("insert into rejected values (?, ?)", lines)
        if done.file:
            file = {key: done.file[key] for key in ("name", "sha256")}
            line = json.dumps(file | {"documents": done.documents, "edus": done.edus})
            self._index.execute("insert into files values (?, ?)", (shard.name, line))
        for id, source in done.sources:
            self._claim_id(id, source)
        for note in done.notes:
            self._notes += 1
            if self._notes <= MOST_SHOWN:
                log.warning("%s", note)
            elif self._notes == MOST_SHOWN + 1:
                log.warning("Further such notes are in the records under %s.", self._out / "_done")

    def progress(self, total: int) -> dict[str, Any]:
        rate = (self.summary.edus - self._edus_before) / (time.monotonic() - self._started)
        counts = {"shards": total, "shards_done": len(self.finished), "edus_per_second": rate}
        return asdict(self.summary) | counts

    def lines(self, table: str) -> Iterator[str]:
        """The `rejected` documents or the result `files` as JSON, in the order of the input."""
        rows = self._index.execute(f"select line from {table} order by shard, rowid")
        return (row[0] for row in rows)

    def close(self) -> None:
        self._index.close()

    def _claim_id(self, id: str, source: str) -> None:
        if first := self._index.execute("select source from ids where id = ?", [id]).fetchone():
            raise RayemError(
                f"Two documents have the id {id!r}: {first[0]} and {source}. This format has a "
                "file for each id, so rename one or use --format jsonl."
            )
        self._index.execute("insert into ids values (?, ?)", (id, source))

    def _sound(self, shard: Shard) -> Done | None:
        try:
            done = Done(**(self._out / f"_done/{shard.name}.json").read_json())
        except (TypeError, RayemError):
            return None
        if done.file:
            file = self._out / done.file["name"]
            entry = file.stat()
            touched = entry and entry.stamp != done.file["stamp"]
            if not entry or (touched and sha256(file.read()).hexdigest() != done.file["sha256"]):
                log.warning(
                    "%s is %s, and will be made again.", file, "damaged" if entry else "gone"
                )
                return None
        return done
