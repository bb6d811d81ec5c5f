"""Reading the first documents of a job's inputs, to find a slip in its options before it starts."""

import io
import logging
from collections.abc import Iterator, Sequence
from itertools import chain

from rayem.core.document import Record
from rayem.core.errors import RayemError, Rejection
from rayem.core.settings import unknown
from rayem.inputs.columns import LANGUAGE, find_column
from rayem.inputs.file import File, Item
from rayem.inputs.records import read_file, selected
from rayem.jobs.bulk.listing import STDIN, Input, InputFile, files_of
from rayem.jobs.bulk.stdin import StandardInput
from rayem.jobs.bulk.worker import ShardJob
from rayem.storage.location import locate
from rayem.text.preparer import Article

MOST_REJECTED = 1000  # before the first good document
MANY_ROWS = 100_000

log = logging.getLogger(__name__)


def check_columns(job: ShardJob, inputs: Sequence[str], stdin: StandardInput | None) -> None:
    """Reads on until each column of --where and --keep-columns has been met."""
    options = job.reader.options
    missing = {c.column for c in options.conditions} - {LANGUAGE} | {*options.kept.values()}
    seen: set[str] = set()
    for count, (item, _) in enumerate(_items(job, inputs, stdin, seen) if missing else (), 1):
        own = {*item.columns} if isinstance(item, Record) else set()
        if not (missing := {name for name in missing - own if not find_column(name, seen)}):
            return
        if count == MANY_ROWS:
            log.warning("No row so far has the column %r. Looking on for one.", min(missing))
    if missing and seen and (stdin is None or stdin.ended):
        raise unknown("column", min(missing), seen)


def check_result(job: ShardJob, inputs: Sequence[str], stdin: StandardInput | None) -> None:
    """For --overwrite, which removes nothing until the job has shown that it can make a result."""
    job.fetch()
    files = (file for where in inputs if where != STDIN for file in files_of(where, job.reader.out))
    if any(file.corpus for file in files):
        return
    rejected = []
    for item, given in _items(job, inputs, stdin, None):
        wanted = not isinstance(item, Record) or selected(item, job.reader.options)
        found = job.try_item(item, given) if wanted else None
        if isinstance(found, Article):
            return
        if isinstance(found, Rejection):
            rejected.append(f"{found.source}: {found.reason}")
        if len(rejected) == MOST_REJECTED:
            break
    cause = rejected[0] if rejected else "Every document is skipped."
    raise RayemError(f"{job.reader.out} is left as it is, since the new job has no result. {cause}")


def _items(
    job: ShardJob, inputs: Sequence[str], stdin: StandardInput | None, seen: set[str] | None
) -> Iterator[tuple[Item, Input]]:
    out, options = job.reader.out, job.reader.options
    piped = [InputFile(STDIN, STDIN, "stdin", 0, STDIN)] if stdin else []
    named = (file for where in inputs if where != STDIN for file in files_of(where, out))
    for file in chain(piped, named):
        if file.stamp and not file.corpus:
            with (
                io.BytesIO(stdin.head)
                if stdin and file in piped
                else locate(file.uri).open() as stream
            ):
                for item in read_file(File(stream, file.name, file.source, options, seen=seen)):
                    yield item, Input(file)
