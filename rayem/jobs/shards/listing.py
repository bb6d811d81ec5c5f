"""The files that a job's inputs name, indexed on disk so that millions of them cost no memory."""

import json
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from hashlib import file_digest, sha256
from itertools import groupby
from typing import NamedTuple

from rayem.core.errors import RayemError
from rayem.formats.names import document_id, siblings
from rayem.storage.corpus import open_corpus
from rayem.storage.location import Location, find, locate

STDIN = "-"


class InputFile(NamedTuple):
    uri: str
    name: str  # the path below the input folder, which decides the format and the id
    source: str  # the path as the user would write it
    size: int  # in bytes; for a corpus shard, in EDUs
    stamp: str  # see `Entry.stamp`; for a corpus shard, its checksum
    corpus: bool = False


class Input(NamedTuple):
    file: InputFile
    edus: InputFile | None = None  # a file beside it that holds its EDUs


def files_of(where: str) -> Iterator[InputFile]:
    """The shards of a corpus, or the files of anything else."""
    if corpus := open_corpus(locate(where)):
        for shard in corpus.shards:
            yield InputFile(shard.uri, shard.uri, shard.uri, shard.edus, shard.sha256, True)
        return
    here = os.getcwd() + os.sep
    relative = not os.path.isabs(where)
    found = False
    for entry in find(where):
        found = True
        source = entry.uri.removeprefix(here) if relative else entry.uri
        yield InputFile(entry.uri, _text(entry.name), _text(source), entry.size, entry.stamp)
    if not found:
        raise RayemError(f"{where}: there is no such file, or no file in such a folder.")


def spool_stdin(out: Location) -> InputFile:
    """Standard input, as a file that workers can read and a rerun can compare."""
    data = sys.stdin.buffer.read()
    stamp = sha256(data).hexdigest()
    file = out / "_stdin"
    if not file.exists():
        file.write(data)
    return InputFile(file.uri, STDIN, "stdin", len(data), stamp)


def list_inputs(inputs: Sequence[str], out: Location) -> Iterator[Input]:
    """In the order given. A file named twice comes once, and the job's own output not at all."""
    with closing(sqlite3.connect("")) as index:
        index.execute("create table files (uri unique, document, file)")
        for where in inputs:
            found = [spool_stdin(out)] if where == STDIN else files_of(where)
            rows = (
                (os.fsencode(file.uri), os.fsencode(document_id(file.uri)), json.dumps(file))
                for file in found
                if file.name == STDIN or not file.uri.startswith(f"{out.uri}/")
            )
            index.executemany("insert or ignore into files values (?, ?, ?)", rows)
        together = "min(rowid) over (partition by document)"
        listed = index.execute(f"select {together} as first, file from files order by first, uri")
        for _, group in groupby(listed, key=lambda row: row[0]):
            files = {file.uri: file for file in (InputFile(*json.loads(row[1])) for row in group)}
            for uri, edus in siblings(list(files)):
                yield Input(files[uri], files[edus] if edus else None)


def checksum(file: InputFile) -> str | None:
    """Of a file on a disk, whose time stamp a copy or a `touch` changes. An ETag needs none."""
    if file.uri.startswith("s3://") or file.corpus:
        return None
    with locate(file.uri).open() as stream:
        return file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


def _text(path: str) -> str:
    """A disk allows names that are not text."""
    return os.fsencode(path).decode(errors="backslashreplace")
