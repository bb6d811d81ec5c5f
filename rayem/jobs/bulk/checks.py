"""What can be found wrong with a job before any work is done or any file is removed."""

import io
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from rayem.core.errors import RayemError, Rejection, UsageError
from rayem.core.settings import unknown
from rayem.inputs.columns import LANGUAGE, find_column
from rayem.inputs.file import File, Item
from rayem.inputs.records import read_file
from rayem.jobs.bulk.listing import STDIN, Input, InputFile, checksum, files_of
from rayem.jobs.bulk.plan import changed
from rayem.jobs.bulk.stdin import StandardInput
from rayem.jobs.bulk.worker import ShardJob
from rayem.options import InputOptions
from rayem.storage.corpus import Provenance, open_corpus
from rayem.storage.location import Location, locate
from rayem.storage.nesting import refuse_inside_table
from rayem.storage.output import START_OVER, Output
from rayem.storage.overwrite import refuse_if_inside

MOST_REJECTED = 1000  # before the first good document
MANY_ROWS = 100_000

log = logging.getLogger(__name__)


def check_inputs(inputs: Sequence[str], options: InputOptions, out: Location) -> list[Provenance]:
    """Fail early on an input that is not there. Returns the provenance of any corpora."""
    if not inputs:
        raise UsageError("Name at least one input.")
    named = [where for where in inputs if where != STDIN]
    corpora = [open_corpus(locate(where)) for where in named]
    for where in named:
        refuse_if_inside(where, out, each_file=False)
        refuse_inside_table(out, where)
        next(files_of(where), None)
    # Beside files, a corpus may go without --resegment, but not without a filter.
    for name in ["sample", "dedupe", "where", *["resegment"] * all(corpora)]:
        if any(corpora) and getattr(options, name):
            raise UsageError(f"--{name} works on files, and a corpus is already prepared.")
    return [corpus.provenance for corpus in corpora if corpus]


def locations_read(inputs: Sequence[str], options: InputOptions) -> list[str | None]:
    return [*(where for where in inputs if where != STDIN), options.edus, options.annotator_model]


def check_roots(output: Output, inputs: Sequence[str]) -> list[str]:
    """Inputs may be added. Leaving one out would mix two jobs' results unnoticed."""
    roots = [where if where == STDIN else locate(where).uri for where in inputs]
    given = set(roots)
    for old in output.manifest.get("inputs", ()):
        if old not in given and not any(old.startswith(f"{root}/") for root in roots):
            raise RayemError(
                f"{output.folder} was made from {old}, which is not named. {START_OVER}"
            )
    return roots


def check_edu_files(out: Location, files: Iterable[InputFile]) -> None:
    """The files of --edus must be those that the output was begun with, or new ones."""
    if distinct := set(files):
        record = out / "_edus.json"
        known = record.read_json() if record.exists() else {}
        for file in distinct:
            stamp = checksum(file) or file.stamp
            if known.setdefault(file.uri, stamp) != stamp:
                raise changed(file, out)
        record.write_json(known)


def check_columns(job: ShardJob, inputs: Sequence[str], stdin: StandardInput | None) -> None:
    """Reads on until each column of --where and --keep-columns has been met."""
    options = job.reader.options
    missing = {c.column for c in options.conditions} - {LANGUAGE} | {*options.kept.values()}
    seen: set[str] = set()

    def read(stream: BinaryIO, file: InputFile) -> Iterator[Item]:
        return read_file(File(stream, file.name, file.source, options, seen=seen))

    for count, _ in enumerate(_items(job, inputs, stdin, read) if missing else (), 1):
        if not (missing := {name for name in missing if not find_column(name, seen)}):
            return
        if count == MANY_ROWS:
            log.warning("No row so far has the column %r. Looking on for one.", min(missing))
    if missing and seen and (stdin is None or stdin.ended):
        raise unknown("column", min(missing), seen)


def check_result(job: ShardJob, inputs: Sequence[str], stdin: StandardInput | None) -> None:
    """For --overwrite, which removes nothing until the job has shown that it can make a result."""
    job.fetch()
    if any(file.corpus for where in inputs if where != STDIN for file in job.reader.files(where)):
        return
    rejected = []
    for item, given in _items(job, inputs, stdin, job.reader.read):
        if (found := job.try_item(item, given)) is True:
            return
        if isinstance(found, Rejection):
            rejected.append(f"{found.source}: {found.reason}")
        if len(rejected) == MOST_REJECTED:
            break
    cause = rejected[0] if rejected else "Every document is skipped."
    raise RayemError(f"{job.reader.out} is left as it is, since the new job has no result. {cause}")


def _items(
    job: ShardJob,
    inputs: Sequence[str],
    stdin: StandardInput | None,
    read: Callable[[BinaryIO, InputFile], Iterable[Any]],
) -> Iterator[tuple[Any, Input]]:
    piped = [InputFile(STDIN, STDIN, "stdin", 0, STDIN)] if stdin else []
    named = (file for where in inputs if where != STDIN for file in job.reader.files(where))
    for file in chain(piped, named):
        if file.stamp and not file.corpus:
            with (
                io.BytesIO(stdin.head)
                if stdin and file in piped
                else locate(file.uri).open() as stream
            ):
                for item in read(stream, file):
                    yield item, Input(file)
