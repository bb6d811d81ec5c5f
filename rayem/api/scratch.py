"""Commands with no --out: the job writes to a temporary folder, which is read back."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from rayem.api import jobs
from rayem.core.errors import RayemError, UsageError
from rayem.core.settings import divide
from rayem.core.tree import Tree
from rayem.formats.trees import check_format, read_trees, write_trees
from rayem.jobs.bulk.driver import RejectedError
from rayem.jobs.parse import has_raw_text
from rayem.jobs.parser import TableParser
from rayem.options import InputOptions
from rayem.storage.corpus import open_corpus
from rayem.storage.location import Location, find, locate

if TYPE_CHECKING:
    from rayem.jobs.inspect import ScoredSpan

DRAWING = "tree"


@contextmanager
def _scratch() -> Iterator[Location]:
    with tempfile.TemporaryDirectory(prefix="rayem-") as folder:
        yield locate(folder)


def print_trees(inputs: Sequence[str], sink: BinaryIO, format: str, **options: Any) -> None:
    """Parse, and write the trees to a stream in the order of the input."""
    if format == "parquet":
        raise UsageError("--format parquet needs --out.")
    if format != DRAWING:
        check_format(format)
    with _scratch() as folder:
        failure = None
        try:
            jobs.parse(inputs, folder.uri, **options)
        except RejectedError as error:
            failure = RayemError(error.args[0])
        for entry in find(folder):
            with locate(entry.uri).open() as stream:
                if format == "jsonl":
                    sink.writelines(stream)
                    continue
                for tree in read_trees(stream, entry.name, entry.uri):
                    sink.write(_drawn(tree) if format == DRAWING else write_trees([tree], format))
        sink.flush()
        if failure:
            raise failure


def inspect(
    inputs: Sequence[str], model: str, top: int, max_span: int, **options: Any
) -> list["ScoredSpan"]:
    from rayem.jobs.inspect import top_spans

    parser = TableParser.of(model, None)
    [reading] = divide(options, InputOptions)
    reading = parser.defaults(reading, raw=has_raw_text(inputs, reading))
    with _scratch() as folder:
        jobs.prepare(inputs, folder.uri, **reading.model_dump())
        corpus = open_corpus(folder)
        assert corpus
        return top_spans(parser.parser, corpus.shards, top, max_span)


def _drawn(tree: Tree) -> bytes:
    from rayem.report.terminal import draw

    return f"{draw(tree)}\n".encode()
