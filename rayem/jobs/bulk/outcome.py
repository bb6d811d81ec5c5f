"""The end of a bulk job: one schema, the rejections, the manifest, and success or not."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.errors import RayemError
from rayem.core.text import commonest, counted
from rayem.formats.schemas import Widening, read_spelt, spelt
from rayem.formats.tree_table import parquet
from rayem.jobs.bulk.listing import MOST_SHOWN
from rayem.jobs.bulk.log import ShardLog, Summary
from rayem.jobs.bulk.stored import Done
from rayem.jobs.bulk.worker import ShardJob
from rayem.options import OutputOptions
from rayem.storage.corpus import Provenance
from rayem.storage.output import REJECTED, SUCCESS, Output

log = logging.getLogger(__name__)


class RejectedError(RayemError):
    """All is done that can be, but too much input is left out. The first argument says what."""

    def __str__(self) -> str:
        return " ".join(self.args)


def conclude(
    job: ShardJob,
    shard_log: ShardLog,
    output: Output,
    writing: OutputOptions,
    corpora: list[Provenance],
) -> Provenance:
    summary, out = shard_log.summary, output.folder
    lines = (f"{json.dumps(line)}\n" for line in _rejections(shard_log))
    (out / REJECTED).write("".join(lines).encode())
    files = [
        {"name": done.file["name"], "sha256": done.file["sha256"]}
        | {"documents": done.documents, "edus": done.edus}
        for done in shard_log.records()
        if done.file
    ]
    provenance = _commonest_provenance(shard_log, corpora)
    incomplete = bool(summary.failed_files) and not writing.allow_incomplete
    progress = shard_log.progress(len(shard_log.finished))
    shortfall = None if writing.allow_incomplete else job.shortfall(summary)
    output.save(
        finished=not incomplete,
        provenance=provenance,
        shards=files,
        progress=progress,
        shortfall=shortfall,
    )

    failures = (failure for done in shard_log.troubled() for failure in done.failed)
    shown = list(islice(failures, MOST_SHOWN))
    for line in islice((r for done in shard_log.troubled() for r in done.rejected), MOST_SHOWN):
        log.warning("Rejected %(source)s: %(reason)s", line)
    for line in shown:
        log.warning("Could not read all of %(source)s: %(reason)s", line)
    if summary.left_out:
        log.info("Words left out of the documents: %s.", commonest(summary.left_out))
    log.info("%s", _describe(job, summary))
    tried = summary.documents + summary.rejected
    if incomplete:
        more = f" and {counted(summary.failed_files - 1, 'other file')}" * (len(shown) > 1)
        source, reason = shown[0]["source"], shown[0]["reason"].rstrip(".")
        (out / SUCCESS).delete()
        raise RejectedError(
            f"{source}{more} could not be read to the end: {reason}.",
            "What was read is written. Repair the input and run the same command again, "
            "or accept the loss with --allow-incomplete.",
        )
    if shortfall:
        (out / SUCCESS).delete()
        raise RejectedError(shortfall)
    if summary.rejected > writing.max_rejected * tried:
        (out / SUCCESS).delete()
        raise RejectedError(
            f"{summary.rejected:,} of {tried:,} documents were rejected, which is over "
            f"--max-rejected {writing.max_rejected:g}.",
            f"The rest are written. See {out / REJECTED}.",
        )
    output.succeed()
    return provenance


def _rejections(shard_log: ShardLog) -> Iterator[dict[str, Any]]:
    for done in shard_log.troubled():
        yield from done.rejected
        yield from ({**failure, "whole_file": True} for failure in done.failed)


def _describe(job: ShardJob, summary: Summary) -> str:
    others = sum(summary.skipped_kinds.values())
    line = (
        f"{job.written(summary)} written, "
        f"{summary.rejected:,} rejected, {summary.skipped - others:,} skipped on request"
    )
    if others:
        line += f", {others:,} skipped as no article ({commonest(summary.skipped_kinds)})"
    languages = {code or "too short to tell": n for code, n in summary.languages.items() if n}
    return f"{line}. Languages: {commonest(languages)}." if languages else f"{line}."


def _commonest_provenance(shard_log: ShardLog, corpora: list[Provenance]) -> Provenance:
    found = [json.loads(text) for text, _ in (+shard_log.provenances).most_common()] + corpora
    schemes = sorted({str(each.get("scheme")) for each in found})
    if "unknown" in schemes:
        log.warning("The syntax is in neither UD's nor spaCy's scheme, so rules will do worse.")
    elif len(schemes) > 1:
        log.warning("The input mixes schemes of syntax: %s.", " and ".join(schemes))
    return found[0] if found else {}


def unify_shard_schemas(
    shard_log: ShardLog, output: Output, write: Callable[[str, bytes, Done], None]
) -> None:
    """Give all the Parquet shards one schema, so that other tools load the folder whole.

    A shard's record holds its schema, so only those that differ are read.
    """
    out = output.folder

    def table(file: str) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader((out / file).read())).read()

    def record(shard: str, done: Done, schema: pa.Schema) -> None:
        done.schema = spelt(schema)
        done.write(out, shard)
        shard_log.forget(shard)
        shard_log.add(shard, replace(done, notes=[]))

    def rewrite() -> None:
        for shard, done in shard_log.items():
            if done.file and read_spelt(done.schema) != widening.schema:
                name, whole = done.file["name"], Done.read(out, shard) or done
                widened = widening.cast(table(name))
                write(name, parquet(widened), whole)
                record(shard, whole, widened.schema)

    if len(+shard_log.schemas) > 1:
        distinct = dict.fromkeys(done.schema for done in shard_log.records() if done.file)
        output.reopen()
        widening = Widening(map(read_spelt, distinct))
        widening.apply(rewrite)
