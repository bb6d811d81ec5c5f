"""The records of finished work in an output, and what else earlier runs left there."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from itertools import takewhile
from typing import Any

from rayem.jobs.bulk.background import Background
from rayem.storage.index import Index
from rayem.storage.location import Entry, Location

RECORDS = "_done/"

log = logging.getLogger(__name__)


@dataclass
class Done:
    """The record of a finished shard, kept under `_done/`."""

    fingerprint: str = ""  # empty until the shard's results are all written
    documents: int = 0
    edus: int = 0
    rows: int = 0  # that extract made
    without_relations: dict[str, int] = field(default_factory=dict)  # trees, by language
    skipped: int = 0
    skipped_kinds: dict[str, int] = field(default_factory=dict)  # of records that are no article
    left_out: dict[str, int] = field(default_factory=dict)  # words of the input, by rule
    languages: dict[str, int] = field(default_factory=dict)  # of the documents; "" for unknown
    rejected: list[dict[str, str]] = field(default_factory=list)
    failed: list[dict[str, str]] = field(default_factory=list)  # files not read to their end
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0
    provenance: dict[str, str | None] = field(default_factory=dict)
    checksums: dict[str, str | None] = field(default_factory=dict)  # of the input files
    file: dict[str, Any] | None = None  # the result: its name, sha256 and stamp
    schema: str | None = None  # of a result in Parquet, in base 64
    sources: list[tuple[str, str]] = field(default_factory=list)  # with a file each: id, source
    outdated: list[str] = field(default_factory=list)  # further files that `discard` removes
    part: list[Any] | None = None  # the fields of its `Part`
    selection: str | None = None  # a fingerprint of what --dedupe or --sample left out
    stamp: str = ""  # of the record's own file, and so not stored in it

    @classmethod
    def read(cls, out: Location, name: str) -> "Done | None":
        """None if the record is missing or damaged."""
        try:
            return cls(**json.loads((out / f"_done/{name}.json").read()))
        except (FileNotFoundError, TypeError, ValueError):
            return None

    def write(self, out: Location, name: str) -> None:
        fields = {key: value for key, value in vars(self).items() if key != "stamp"}
        data = json.dumps(fields, indent=1).encode() + b"\n"
        self.stamp = (out / f"_done/{name}.json").write_stamped(data)


class Stored:
    """The output's files as one listing found them, since a request for each would be slow."""

    def __init__(
        self, out: Location, results: Callable[[str, Done], list[str]], background: Background
    ) -> None:
        """`results` gives the names of the files that a shard with this name and record wrote."""
        self.out, self._results, self.background = out, results, background
        # Both halves of the output are listed while the driver lists the input.
        self._listings = [
            background.start(self._listed, RECORDS, (out / "_done").walk()),
            background.start(self._listed, "", out.walk_without("_done")),
        ]

    def stamp(self, name: str) -> str | None:
        return self._stamps(name).get(name)

    def names(self, prefix: str) -> list[str]:
        return list(self._stamps(prefix).sorted(prefix))

    def record_stamp(self, shard: str) -> str | None:
        return self.stamp(f"_done/{shard}.json")

    def has_record(self, shard: str) -> bool:
        return self.record_stamp(shard) is not None

    def recorded_parts(self, shard: str) -> Iterator[str]:
        for name in self.names(f"_done/{shard}-"):
            yield name.removeprefix("_done/").removesuffix(".json")

    def split_record(self, shard: str) -> dict[str, Any] | None:
        """The number of parts and the checksum of a large file that has been read to its end."""
        return next(self.split_records([shard]), (shard, None))[1]

    def split_records(self, shards: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Those of the shards that have such a record, with it."""
        ended = (shard for shard in shards if self.stamp(f"_split/{shard}.json") is not None)
        return self.background.ahead(lambda x: (self.out / f"_split/{x}.json").read_json(), ended)

    def is_intact(self, shard: str, done: Done) -> bool:
        """Whether the shard's results are there. A user may have edited a document's own file."""
        for name in self._results(shard, done) if done.documents else ():
            stamp, file = self.stamp(name), self.out / name
            if stamp is None:
                log.warning("%s is gone, and will be made again.", file)
                return False
            touched = done.file and stamp != done.file["stamp"]
            if done.file and touched and sha256(file.read()).hexdigest() != done.file["sha256"]:
                log.warning("%s is damaged, and will be made again.", file)
                self._keep_if_edited(done)
                return False
        return True

    def discard(self, shard: str, *, keys: bool = True) -> None:
        """Remove what a shard wrote, since its documents are no longer the same."""
        done = Done.read(self.out, shard) or Done()
        self._keep_if_edited(done)
        self.delete(
            [*self._results(shard, done), *done.outdated, *[f"_keys/{shard}.safetensors"] * keys]
        )
        self.delete([f"_done/{shard}.json"])

    def _keep_if_edited(self, done: Done) -> None:
        """People code rows in a spreadsheet and save them in place, so such a file is not lost."""
        if done.file and (name := done.file["name"]).endswith(".csv") and self.stamp(name):
            digest = sha256(data := (self.out / name).read()).hexdigest()
            if data and digest != done.file["sha256"]:
                (copy := self.out / f"_edited/{digest[:8]}-{name}").write(data)
                log.warning("Your changes to %s are kept in %s.", name, copy)

    def delete_copies(self) -> None:
        found = (entry.name for entry in (self.out / "_parts").walk())
        self.out.delete_all([f"_parts/{name}" for name in found if name.endswith(".json.zst")])

    def delete(self, names: list[str]) -> None:
        for name in names:
            self._stamps(name).pop(name, None)
        self.out.delete_all(names)

    def _listed(self, prefix: str, entries: Iterable[Entry]) -> Index:
        entries = takewhile(lambda _: not self.background.closed, entries)
        return Index((prefix + entry.name, entry.stamp) for entry in entries)

    def _stamps(self, name: str) -> Index:
        return self._indexes[not name.startswith(RECORDS)]

    @cached_property
    def _indexes(self) -> list[Index]:
        return [listing.result() for listing in self._listings]
