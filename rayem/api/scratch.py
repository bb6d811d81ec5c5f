"""Commands with no --out: the job writes to a temporary folder, which is read back."""

import json
import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from rayem.api import jobs
from rayem.core.errors import RayemError, UsageError
from rayem.core.settings import divide
from rayem.core.tree import Tree
from rayem.formats.trees import check_format, read_trees, write_trees
from rayem.jobs.bulk.listing import MOST_SHOWN
from rayem.jobs.bulk.outcome import RejectedError
from rayem.jobs.prepare import prepare, preparing
from rayem.models import registry
from rayem.options import ClusterOptions, InputOptions, OutputOptions
from rayem.pipeline.annotation import options_for
from rayem.storage.corpus import open_corpus
from rayem.storage.location import Location, find, locate
from rayem.storage.output import REJECTED

if TYPE_CHECKING:
    from rayem.jobs.inspect import ScoredSpan

DRAWING = "tree"

log = logging.getLogger(__name__)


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
    if str(options.get("model")).startswith(registry.LLM):
        options.setdefault("answers", registry.cached_answers())
    with _scratch() as folder:
        failure = None
        try:
            jobs.parse(inputs, folder.uri, **options)
        except RejectedError as error:
            failure = RayemError(error.args[0])
        _name_other_rejections(folder)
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

    chosen = registry.named(model)
    [reading] = divide(options, InputOptions)
    with _scratch() as folder, jobs.cluster(ClusterOptions()) as executor:
        job = preparing(folder, reading, options_for(chosen, reading))
        prepare(job, inputs, OutputOptions(), executor)
        corpus = open_corpus(folder)
        assert corpus
        return top_spans(chosen.parser(), corpus.shards, top, max_span)


def _name_other_rejections(folder: Location) -> None:
    """The job has named only the first few, and its list of them goes with the folder."""
    lines = list(map(json.loads, (folder / REJECTED).read().splitlines()))
    for line in [line for line in lines if "whole_file" not in line][MOST_SHOWN:]:
        log.warning("Rejected %(source)s: %(reason)s", line)
    for line in [line for line in lines if "whole_file" in line][MOST_SHOWN:]:
        log.warning("Could not read all of %(source)s: %(reason)s", line)


def _drawn(tree: Tree) -> bytes:
    from rayem.report.terminal import draw

    return f"{draw(tree)}\n".encode()
