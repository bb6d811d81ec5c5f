"""The jobs as functions. Their keyword options are the command line's, with underscores."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from typing import Any, BinaryIO, cast

from rayem.cluster.on_demand import OnDemand
from rayem.core.settings import divide
from rayem.extract.rows import Extraction
from rayem.jobs import extract as extracting
from rayem.jobs import paid
from rayem.jobs import parse as parsing
from rayem.jobs import prepare as preparing
from rayem.jobs.estimate import estimate
from rayem.jobs.executor import Executor
from rayem.models import registry
from rayem.options import (
    ClusterOptions,
    InputOptions,
    LanguageModelOptions,
    OutputOptions,
    TrainOptions,
)
from rayem.storage.location import locate
from rayem.storage.output import read_manifest

Path = str | os.PathLike[str]
Inputs = Path | Sequence[Path]

_current: ContextVar[tuple[ClusterOptions, Executor] | None] = ContextVar("executor", default=None)


def prepare(inputs: Inputs, out: Path, *, dry_run: bool = False, **options: Any) -> dict[str, Any]:
    """Make a corpus of files, folders and globs, or add their new files to it.

    Returns the counts of `documents`, `edus`, `rejected`, `skipped` and `languages`. With
    `dry_run` nothing is written, and the result is an estimate that has `cpu_hours`, `wall_hours`
    and `output_bytes`.
    """
    reading, writing, where = divide(options, InputOptions, OutputOptions, ClusterOptions)
    job = preparing.preparing(locate(out), reading)
    with cluster(where) as executor:
        return _counts(
            (estimate if dry_run else preparing.prepare)(job, _paths(inputs), writing, executor)
        )


def train(
    inputs: Inputs,
    out: Path,
    *,
    recipe: Path = "default",
    settings: Mapping[str, Any] | None = None,
    dry_run: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Learn a model from a corpus or from files. `settings` are those of `--set`, and `start`
    is `--from`.

    Returns `epochs`, with a line of figures for each, the `best_epoch`, and the `agreement` of the
    first and the last model with the teacher. With `dry_run` nothing is written, and the result is
    a forecast that has `words` and `wall_hours`.
    """
    from rayem.training import run
    from rayem.training.request import request_for

    training, asking, reading, writing, where = divide(
        options, TrainOptions, LanguageModelOptions, InputOptions, OutputOptions, ClusterOptions
    )
    paths, folder = _paths(inputs), locate(out)
    name, overrides = read_recipe(os.fspath(recipe), settings or {})
    begun = None if writing.overwrite else read_manifest(folder)
    asking = registry.answering_into(folder, asking)
    request = request_for(paths, name, overrides, training, reading, begun, asking)
    with cluster(where) as executor:
        if dry_run:
            return asdict(run.dry_run(request, folder, executor))
        with paid.accounted(request.teachers) as tokens:
            state = run.train(request, folder, writing, executor)
    found = {"epochs": state.epochs, "best_epoch": state.best_epoch, "agreement": state.agreement}
    return found | tokens


def parse(
    inputs: Inputs,
    out: Path,
    *,
    model: Path | None = None,
    baseline: str | None = None,
    format: str = "jsonl",
    text: bool = True,
    dry_run: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Write the trees of a corpus or of files, by a model or a baseline.

    With neither, each document's language decides. Returns what `prepare` does.
    `text=False` leaves the EDUs' text out of Parquet.
    """
    asking, reading, writing, where = divide(
        options, LanguageModelOptions, InputOptions, OutputOptions, ClusterOptions
    )
    asking = registry.answering_into(locate(out), asking)
    chosen = registry.chosen(None if model is None else os.fspath(model), baseline, asking)
    job = parsing.parsing(locate(out), chosen, format, text, reading)
    if isinstance(chosen, registry.LanguageModel):
        if dry_run:
            return _counts(paid.estimate(job, chosen, _paths(inputs), writing))
        with paid.accounted([chosen]) as tokens:
            summary = paid.parse(job, chosen, _paths(inputs), writing)
        return _counts(summary) | tokens
    with cluster(where) as executor:
        return _counts(
            (estimate if dry_run else parsing.parse)(job, _paths(inputs), writing, executor)
        )


def extract(trees: Inputs, out: Path, *, format: str = "jsonl", **options: Any) -> dict[str, Any]:
    """Write the rows of these trees. Returns the counts of `rows` and `documents`."""
    wanted, writing, where = divide(options, Extraction, OutputOptions, ClusterOptions)
    with cluster(where) as executor:
        found = extracting.extract(_paths(trees), wanted, locate(out), format, writing, executor)
    return asdict(found)


def print_rows(trees: Inputs, sink: BinaryIO, *, format: str = "jsonl", **options: Any) -> None:
    """The same to a stream, as each tree is read."""
    wanted, writing, _ = divide(options, Extraction, OutputOptions, ClusterOptions)
    extracting.print_rows(_paths(trees), wanted, sink, format, writing.allow_incomplete)


def read_recipe(name: str, overrides: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A recipe's name and the changes to it. A YAML file of settings may name one as `base`."""
    from rayem.storage.settings_file import read_settings

    settings = {}
    if name.lower().endswith((".yaml", ".yml")):
        settings = read_settings(name)
        name = settings.pop("base", "default")
    return name, {**settings, **overrides}


@contextmanager
def cluster(options: ClusterOptions) -> Iterator[Executor]:
    """Jobs inside share one executor, so a chain of them starts Ray once."""
    current = _current.get()
    if current and (current[0] == options or not options.model_fields_set):
        yield current[1]
        return
    with closing(cast(Executor, OnDemand(options))) as executor:
        token = _current.set((options, executor))
        try:
            yield executor
        finally:
            _current.reset(token)


def _counts(summary: Any) -> dict[str, Any]:
    return {name: x for name, x in asdict(summary).items() if name != "rows" and x is not None}


def _paths(inputs: Inputs) -> list[str]:
    return [
        os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    ]
