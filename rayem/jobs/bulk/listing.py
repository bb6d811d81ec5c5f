"""The files that a job's inputs name, indexed on disk so that millions of them cost no memory."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import chain, islice, starmap
from typing import NamedTuple

from rayem.core.errors import RayemError, UsageError
from rayem.inputs.table import document_id, siblings
from rayem.storage.corpus import open_corpus
from rayem.storage.index import Index
from rayem.storage.location import Entry, Location, find, locate
from rayem.storage.nesting import results_of
from rayem.storage.overwrite import inside, is_reached_by_link
from rayem.storage.table_logs import refuse_logged_table

STDIN = "-"
MOST_SHOWN = 5  # warnings of one kind on standard error
# Hidden files of rayem, Spark, Hadoop, Delta Lake, macOS and version control hold no documents.
_BOOKKEEPING = re.compile(
    r"(^|/)(_SUCCESS|_manifest\.json|_claim\.json|_rejected\.jsonl|_edus\.json|_(shards|plan)\.json|_stdin"
    r"|_(common_)?metadata|_(started|committed)_\d+|\._[^/]*)$"
    r"|(^|/)(_plan|_done|_split|_parts|_keys|_start|_corpus|_dev|_held_out|_temporary|_delta_log"
    r"|_successor|_vectors|_spark_metadata|__MACOSX|\.[^/]*)/"
)


log = logging.getLogger(__name__)


class InputFile(NamedTuple):
    uri: str
    name: str  # the path below the input folder, which decides the format and the id
    source: str  # the path as the user would write it
    size: int  # in bytes; for a corpus shard, in EDUs; -1 for standard input that is streamed
    stamp: str  # see `Entry.stamp`; for a corpus shard, its checksum
    corpus: bool = False
    sha256: str = ""  # for a file of trees, as the manifest of its output lists it
    origin: str = ""  # for a file of trees, the id of the output of parse that it belongs to

    @property
    def identity(self) -> tuple[str, str, str, int, str, bool]:
        return self[:6]

    @property
    def is_pipe(self) -> bool:
        return self.size < 0


class Input(NamedTuple):
    file: InputFile
    edus: InputFile | None = None  # a file beside it that holds its EDUs


class ChangedError(RayemError):
    """An input file is not what the job listed when it started."""

    @classmethod
    def of(cls, file: InputFile) -> "ChangedError":
        return cls(
            f"{file.source} changed or vanished while the job was at work. "
            "When the file is there and complete, run the same command again."
        )


def files_of(
    where: str, out: Location | None = None, hidden: Callable[[Entry], None] | None = None
) -> Iterator[InputFile]:
    """The shards of a corpus, or the files of anything else, without those of the output."""
    if corpus := open_corpus(locate(where)):
        for shard in corpus.shards:
            yield InputFile(shard.uri, shard.uri, shard.uri, shard.edus, shard.sha256, True)
        return
    found, is_output, is_result = False, inside(out) if out else None, results_of(where)
    check_folder = lru_cache(1)(refuse_logged_table)
    for entry in find(where, hidden):
        found = True
        file = input_file(entry, where)
        if is_output and is_output(entry.uri):
            if is_reached_by_link(entry):
                raise UsageError(f"{file.source} is inside --out, by a link. Use another --out.")
        elif not is_result(entry):
            if entry.uri.endswith(".parquet"):
                check_folder(entry.uri.rpartition("/")[0] or "/")
            yield file
    if not found:
        raise RayemError(f"{where}: there is no such file, or no file in such a folder.")


def input_file(entry: Entry, where: str) -> InputFile:
    """A listed file. Its source is a relative path if the user wrote one."""
    source = entry.uri if os.path.isabs(where) else entry.uri.removeprefix(os.getcwd() + os.sep)
    return InputFile(entry.uri, _text(entry.name), _text(source), entry.size, entry.stamp)


def list_inputs(
    inputs: Sequence[str], out: Location, stdin: InputFile | None = None
) -> Iterator[Input]:
    """The files in the order given. A file that is named or linked to twice comes once."""
    is_output, hidden, documents = inside(out), Index(), Index()

    def note(entry: Entry) -> None:
        if _may_hold_documents(entry.name) and not is_output(entry.uri):
            hidden.add(entry.uri)

    named = ([stdin] if stdin and each == STDIN else files_of(each, out, note) for each in inputs)
    for file in distinct(chain.from_iterable(named)):
        hidden.pop(file.uri, None)
        if not documents.add(id := document_id(file.uri), [file]):
            documents[id] += [file]
    _warn_of_hidden(hidden)
    for rows in documents.rows():
        by_uri = {file.uri: file for file in starmap(InputFile, rows)}
        for uri, edus in siblings(sorted(by_uri)):
            yield Input(by_uri[uri], by_uri[edus] if edus else None)


def distinct(files: Iterable[InputFile]) -> Iterator[InputFile]:
    """Of two paths to one file, the one that goes through no link stays, or else the first."""
    found = Index()
    for file in files:
        identity, linked = _identity(file)
        if not found.add(identity, (file, linked)) and found[identity][1] and not linked:
            found[identity] = file, linked
    yield from (InputFile(*row) for row, _ in found.rows())


def _identity(file: InputFile) -> tuple[str, bool]:
    """A name that all the paths to this file share, and whether this one goes through a link."""
    identity = real = file.uri
    if os.path.isabs(file.uri):
        identity = real = os.path.realpath(file.uri)
        with suppress(OSError):  # Reading the file reports it.
            if (found := os.stat(real)).st_nlink > 1:
                identity = f"{found.st_dev}:{found.st_ino}"
    return identity, real != file.uri


def checksum(file: InputFile, size: int | None = None) -> str | None:
    """Of a file on a disk, or of its first bytes, since a copy or a `touch` changes its stamp."""
    if not os.path.isabs(file.uri) or file.corpus or not file.stamp:
        return None
    digest, left = sha256(), sys.maxsize if size is None else size
    with locate(file.uri).open() as stream:
        while data := stream.read(min(left, 1 << 20)):
            digest.update(data)
            left -= len(data)
    return digest.hexdigest()


def change_time(file: InputFile) -> int:
    """When a file on a disk was last changed. No program can set this back. Others give 0."""
    local = os.path.isabs(file.uri) and file.stamp and not file.corpus and file.name != STDIN
    return os.stat(file.uri).st_ctime_ns if local else 0


def confirm(file: InputFile, earlier: Callable[[], Mapping[str, str | None]]) -> str | None:
    """The checksum of a file that has been read, which must not have changed since it was listed.

    A file that was only touched passes by one of the checksums that an `earlier` run recorded.
    """
    if file.name == STDIN:
        return None
    try:
        found = checksum(file)
    except FileNotFoundError:
        raise ChangedError.of(file) from None
    entry = locate(file.uri).stat()
    now = (entry.size, entry.stamp) if entry else (0, "")
    if now != (file.size, file.stamp) and (found is None or found != earlier().get(file.uri)):
        raise ChangedError.of(file)
    return found


def _may_hold_documents(name: str) -> bool:
    """A name with a leading dot needs a suffix that rayem reads, since most are settings."""
    dotted = name.rpartition("/")[2].startswith(".")
    return not _BOOKKEEPING.search(name) and (not dotted or document_id(name) != name)


def _warn_of_hidden(hidden: Index) -> None:
    for uri in islice(hidden.sorted(), MOST_SHOWN):
        log.warning(
            "%s is left out, since a name in its path starts with _ or a dot. "
            "To read it, name it as an input.",
            uri,
        )
    if len(hidden) > MOST_SHOWN:
        log.warning("%s such files are left out in all.", f"{len(hidden):,}")


def _text(path: str) -> str:
    """A disk allows names that are not text, so such bytes are spelt out."""
    return os.fsencode(path).decode(errors="backslashreplace")
