"""The three jobs as functions. Their keyword options are the command line's, with underscores."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, cast

from rayem.cluster.on_demand import OnDemand
from rayem.core.options import InputOptions
from rayem.core.run_options import ClusterOptions, OutputOptions, TrainOptions
from rayem.core.settings import divide, unknown
from rayem.jobs import parse as parsing
from rayem.jobs import prepare as preparing
from rayem.jobs.estimate import estimate
from rayem.jobs.executor import Executor
from rayem.jobs.parser import TableParser
from rayem.storage.location import locate

if TYPE_CHECKING:
    from rayem.models.paper.recipe import Recipe

Path = str | os.PathLike[str]
Inputs = Path | Sequence[Path]

_current: ContextVar[tuple[ClusterOptions, Executor] | None] = ContextVar("executor", default=None)


def prepare(inputs: Inputs, out: Path, *, dry_run: bool = False, **options: Any) -> dict[str, Any]:
    """Make a corpus of files, folders and globs, or add their new files to it.

    Returns the counts of `documents`, `edus`, `rejected` and `skipped`. With `dry_run` nothing is
    written, and the result is an estimate that has `cpu_hours`.
    """
    reading, writing, where = divide(options, InputOptions, OutputOptions, ClusterOptions)
    if dry_run:
        return asdict(estimate(preparing.preparing(locate(out), reading), _paths(inputs)))
    with cluster(where) as executor:
        return asdict(preparing.prepare(_paths(inputs), locate(out), reading, writing, executor))


def train(
    inputs: Inputs,
    out: Path,
    *,
    recipe: Path = "default",
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Learn a model from a corpus or from files. `settings` are those of `--set`.

    Returns `epochs`, with a line of figures for each, and `best_epoch` if there is a dev set.
    """
    from rayem.train.setup import train as run

    *chosen, where = divide(options, TrainOptions, InputOptions, OutputOptions, ClusterOptions)
    resolved = load_recipe(os.fspath(recipe), settings or {})
    with cluster(where) as executor:
        state = run(
            _paths(inputs), locate(out), resolved, chosen[0], chosen[1], chosen[2], executor
        )
    return {"epochs": state.epochs, "best_epoch": state.best_epoch}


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
    """Write the trees of a corpus or of files, by a model, a baseline or else the prior.

    Returns what `prepare` does. `text=False` leaves the EDUs' text out of Parquet.
    """
    reading, writing, where = divide(options, InputOptions, OutputOptions, ClusterOptions)
    parser = TableParser.of(None if model is None else os.fspath(model), baseline)
    job = parsing.parsing(_paths(inputs), locate(out), parser, format, text, reading)
    if dry_run:
        return asdict(estimate(job, _paths(inputs)))
    with cluster(where) as executor:
        return asdict(parsing.parse(job, _paths(inputs), writing, executor))


def load_recipe(name: str, overrides: Mapping[str, Any]) -> "Recipe":
    """A recipe by name, or a YAML file of settings that may name one as its `base`."""
    from rayem.models.paper.recipe import RECIPES, resolve
    from rayem.storage.settings_file import read_settings

    settings = {}
    if name.lower().endswith((".yaml", ".yml")):
        settings = read_settings(name)
        name = settings.pop("base", "paper")
    if not isinstance(name, str) or name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    return resolve(name, {**settings, **overrides})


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


def _paths(inputs: Inputs) -> list[str]:
    return [
        os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    ]
