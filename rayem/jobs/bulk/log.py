"""The driver's count of a job's finished shards: documents in = written + rejected + skipped."""

import json
import logging
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rayem.core.errors import RayemError
from rayem.jobs.bulk.bundles import Bundles
from rayem.jobs.bulk.listing import MOST_SHOWN
from rayem.jobs.bulk.shard import Part
from rayem.jobs.bulk.stored import Done
from rayem.storage.index import Index
from rayem.storage.location import Location

log = logging.getLogger(__name__)


@dataclass
class Summary:
    """What an output holds, earlier runs of the same command included."""

    documents: int = 0
    edus: int = 0
    rows: int = 0  # that extract made
    rejected: int = 0
    skipped: int = 0  # on request, or as records that are no article
    skipped_kinds: dict[str, int] = field(default_factory=dict)  # those of the second sort
    left_out: dict[str, int] = field(default_factory=dict)  # words of the input, by rule
    failed_files: int = 0
    languages: dict[str, int] = field(default_factory=dict)  # "" if a text is too short to tell
    without_relations: dict[str, int] = field(default_factory=dict)  # trees, by language


class ShardLog:
    def __init__(self, out: Location, bundles: Bundles) -> None:
        self.summary = Summary()
        self.finished: set[str] = set()
        self.provenances: Counter[str] = Counter()  # documents, by their provenance as JSON
        self.schemas: Counter[str | None] = Counter()  # of the result files
        self._out, self._bundles = out, bundles
        self._schemas: list[str | None] = []
        self._numbers: dict[str | None, int] = {}
        self._troubled: set[str] = set()  # the shards that left a document or a file out
        self._notes = 0
        self._records, self._sources = Index(), Index()  # by shard, and by id
        self.start_clock()

    def start_clock(self) -> None:
        """The rate leaves out what earlier runs did."""
        self._started, self._edus_before = time.monotonic(), self.summary.edus

    def add(self, shard: str, done: Done) -> None:
        """A record that knows its stamp goes into a bundle."""
        self.finished.add(shard)
        self._count(done, 1)
        whole = vars(done) | {"notes": None, "checksums": None, "stamp": None}
        # Most fields are empty, which is their default.
        record = {name: value for name, value in whole.items() if value}
        # A schema is most of a record, and nearly all are alike, so it is kept by its number.
        number = self._numbers.setdefault(done.schema, len(self._schemas))
        if number == len(self._schemas):
            self._schemas.append(done.schema)
        self._records[shard] = record | {"schema": number}
        if done.stamp:
            self._bundles.add(shard, done.stamp, record)
        if done.rejected or done.failed:
            self._troubled.add(shard)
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
            self._troubled.discard(shard)
            self._count(done, -1)
            del self._records[shard]
            for id, _ in done.sources:
                del self._sources[id]

    def record(self, shard: str) -> Done | None:
        return self._record(shard) if shard in self.finished else None

    def items(self) -> Iterator[tuple[str, Done]]:
        """In the order of the input."""
        return ((shard, self._record(shard)) for shard in sorted(self.finished))

    def records(self) -> Iterator[Done]:
        return (done for _, done in self.items())

    def troubled(self) -> Iterator[Done]:
        """The records that have rejected documents or failed files, in the same order."""
        return map(self._record, sorted(self._troubled))

    def part(self, shard: str) -> Part | None:
        done = self.record(shard)
        return Part(*done.part) if done and done.part else None

    def parts_of(self, large: str) -> list[str]:
        """The names of a large file's finished parts."""
        return list(self._records.sorted(f"{large}-"))

    def failed_parts(self, large: str) -> list[str]:
        troubled = filter(self._troubled.__contains__, self.parts_of(large))
        return [shard for shard in troubled if "failed" in self._records[shard]]

    def progress(self, total: int) -> dict[str, Any]:
        rate = (self.summary.edus - self._edus_before) / (time.monotonic() - self._started)
        counts = {"shards": total, "shards_done": len(self.finished), "edus_per_second": rate}
        numbers = {k: value for k, value in vars(self.summary).items() if isinstance(value, int)}
        if not numbers["rows"]:
            del numbers["rows"]
        return numbers | counts

    def _record(self, shard: str) -> Done:
        record = self._records[shard]
        return Done(**record | {"schema": self._schemas[record["schema"]]})

    def _count(self, done: Done, sign: int) -> None:
        summary = self.summary
        summary.documents += sign * done.documents
        summary.edus += sign * done.edus
        summary.rows += sign * done.rows
        summary.rejected += sign * len(done.rejected)
        summary.skipped += sign * done.skipped
        summary.failed_files += sign * len(done.failed)
        for name in ("skipped_kinds", "left_out", "languages", "without_relations"):
            totals = getattr(summary, name)
            for key, count in getattr(done, name).items():
                totals[key] = totals.get(key, 0) + sign * count
        if done.file:
            self.schemas[done.schema] += sign
        if done.provenance:
            self.provenances[json.dumps(done.provenance)] += sign * done.documents

    def _claim_id(self, id: str, source: str) -> None:
        if not self._sources.add(id, source):
            raise RayemError(
                f"Two documents have the id {id!r}: {self._sources[id]} and {source}. This "
                "format has a file for each id, so rename one or use --format jsonl."
            )
