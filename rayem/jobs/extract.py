"""extract: from files of trees to files of rows, shard by shard, on any number of workers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any, BinaryIO

from rayem.core.errors import RayemError
from rayem.core.text import name_some
from rayem.extract.rows import Extraction, Row
from rayem.formats.schemas import read_spelt, spelt
from rayem.formats.tree_json import dumps
from rayem.formats.tree_table import parquet
from rayem.jobs.bulk.shard import MOST_FILES
from rayem.jobs.executor import Executor, Job, results
from rayem.jobs.progress import progress
from rayem.storage.export import unify_schemas
from rayem.storage.location import Location
from rayem.storage.output import (
    MANIFEST,
    START_OVER,
    Output,
    fingerprint,
    open_output,
    read_manifest,
)
from rayem.storage.trees import TreeFile, files_of_trees, load_trees, no_trees

ROWS_PER_FILE = 20_000
SHARD_BYTES = 1_000_000  # of trees
PLAN = "_plan/000000.json"  # which files make up which shard
Record = dict[str, Any]  # of a finished shard: its fingerprint, its rows, and its files' schemas

log = logging.getLogger(__name__)


def print_rows(trees: str, wanted: Extraction, sink: BinaryIO) -> None:
    printed = 0
    for tree in load_trees(trees):
        sink.write(_jsonl(rows := list(wanted.rows(tree))))
        printed += len(rows)
    sink.flush()
    _explain_if_none(printed, wanted)


def extract(
    trees: str, wanted: Extraction, out: Location, format: str, overwrite: bool, executor: Executor
) -> int:
    """Brings the folder `out` up to date with the trees, and counts its rows."""
    if not (files := files_of_trees(trees)):
        raise no_trees(trees)
    if (begun := read_manifest(out)) and begun["format"] < 3 and not overwrite:
        raise RayemError(f"{out} holds the output of an earlier release. {START_OVER}")
    settings = wanted.model_dump() | {"format": format}
    check = partial(_check_can_start, files, wanted, out)
    with open_output(
        out, "extraction", settings, overwrite=overwrite, reads=[trees], check=check
    ) as output:
        shards = _planned(output, files)
        records = _work(_Extracting(wanted, out, format), shards, output, executor)
        if format == "parquet":
            _unify(out, records)
        rows = sum(record["rows"] for record in records.values())
        names = sorted(name for record in records.values() for name in record["files"])
        output.save(finished=True, files=names, progress={"rows": rows})
        output.succeed()
    _explain_if_none(rows, wanted)
    return rows


@dataclass
class _Extracting(Job):
    wanted: Extraction
    out: Location
    format: str

    def run(self, shard: str, files: Sequence[TreeFile]) -> Record:
        """A result is written first, and recorded last. Even a shard with no rows has a file."""
        rows = (row for file in files for tree in file.read() for row in self.wanted.rows(tree))
        record: Record = {"fingerprint": _fingerprint(files), "rows": 0, "files": {}}
        for number in count():
            if not (part := list(islice(rows, ROWS_PER_FILE))) and number:
                break
            name = f"part-{shard}-{number:06}.{self.format}"
            table = self.wanted.table(part) if self.format == "parquet" else None
            (self.out / name).write(_jsonl(part) if table is None else parquet(table))
            record["files"][name] = None if table is None else spelt(table.schema)
            record["rows"] += len(part)
        (self.out / f"_done/{shard}.json").write_json(record)
        return record


def _planned(output: Output, files: list[TreeFile]) -> dict[str, list[TreeFile]]:
    """New files get new shards, and the others stay in theirs."""
    plan, by_uri = output.folder / PLAN, {file.uri: file for file in files}
    earlier = plan.read_json() if plan.exists() else []
    shards = [[by_uri.pop(uri) for uri in uris if uri in by_uri] for uris in earlier]
    load = SHARD_BYTES
    for file in by_uri.values():
        if load + file.size > SHARD_BYTES or load == SHARD_BYTES or len(shards[-1]) == MOST_FILES:
            shards.append([])
            load = 0
        shards[-1].append(file)
        load += file.size
    plan.write_json([[file.uri for file in shard] for shard in shards])
    return {f"{number:06}": shard for number, shard in enumerate(shards)}


def _work(
    job: _Extracting, shards: dict[str, list[TreeFile]], output: Output, executor: Executor
) -> dict[str, Record]:
    out = output.folder
    present = {entry.name for entry in out.walk()}
    recorded = (shard for shard in shards if f"_done/{shard}.json" in present)
    records = {
        shard: record
        for shard in recorded
        if (record := (out / f"_done/{shard}.json").read_json())["fingerprint"]
        == _fingerprint(shards[shard])
        and present.issuperset(record["files"])
    }
    if not (waiting := {shard: files for shard, files in shards.items() if shard not in records}):
        return records
    output.reopen()
    out.delete_all(
        name for name in present if name.startswith("part-") and name.split("-")[1] in waiting
    )
    paths = [(out / MANIFEST).uri, *islice((f.uri for files in waiting.values() for f in files), 1)]
    executor.expect(small=len(waiting) == 1, paths=paths)
    finished = executor.map(executor.share(job), _Extracting.run, waiting.items(), attempts=5)
    with progress("Extracting", len(waiting), "shards") as advance:
        for (shard, _), record in results(finished):
            records[shard] = record
            advance(0)
            output.report({"shards": len(shards), "shards_done": len(records)})
    return dict(sorted(records.items()))


def _unify(out: Location, records: dict[str, Record]) -> None:
    schemas = {
        name: read_spelt(each) for r in records.values() for name, each in r["files"].items()
    }
    unify_schemas(out, schemas)
    for shard, record in records.items():
        if (files := {name: spelt(schemas[name]) for name in record["files"]}) != record["files"]:
            (out / f"_done/{shard}.json").write_json(record | {"files": files})


def _check_can_start(files: list[TreeFile], wanted: Extraction, out: Location) -> None:
    """What --overwrite makes sure of before it removes anything."""
    manifest = read_manifest(out) or {}
    if manifest["kind"] not in ("extraction", "cleared"):
        raise RayemError(f"{out} holds the output of another command. Choose another --out.")
    parts = {entry.name for entry in out.walk() if entry.name.startswith("part-")}
    if manifest.get("finished", True) and (
        others := sorted(parts - {*manifest.get("files", parts)})
    ):
        raise RayemError(
            f"{out} holds {name_some(others, 3)}, which rayem did not write. Choose another --out."
        )
    for tree in islice((tree for file in files for tree in file.read()), 1):
        wanted.rows(tree)


def _explain_if_none(rows: int, wanted: Extraction) -> None:
    if not rows and (wanted.relation or wanted.min_confidence):
        log.warning(
            "No relation matches. Check the spelling, and that the trees' model gives what you ask "
            "for: the prior has no relations and no confidence."
        )


def _fingerprint(files: Sequence[TreeFile]) -> str:
    return fingerprint([file.sha256 or (file.size, file.stamp) for file in files])


def _jsonl(rows: Sequence[Row]) -> bytes:
    return "".join(f"{dumps(row)}\n" for row in rows).encode()
