"""Job files: steps in YAML, with variables and sweeps. See docs/jobs.md."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from statistics import mean, stdev
from string import Template
from typing import Any

from pydantic import BaseModel, Field

from rayem.api import jobs
from rayem.cluster.submit import submit
from rayem.core.errors import UsageError
from rayem.core.settings import divide, unknown, validate
from rayem.core.text import printable
from rayem.formats.trees import check_format
from rayem.jobs.evaluate import evaluate
from rayem.models.prior.initialisers import PRIOR, check_name
from rayem.options import (
    ClusterOptions,
    EvaluateOptions,
    InputOptions,
    LanguageModelOptions,
    OutputOptions,
    ParseOptions,
    TrainOptions,
)
from rayem.options.base import Options
from rayem.storage.location import locate
from rayem.storage.settings_file import read_settings

log = logging.getLogger(__name__)


class _File(Options):
    vars: dict[str, str | None] = Field(default_factory=dict)
    cluster: dict[str, Any] = Field(default_factory=dict)
    steps: list[dict[str, Any]]


class _Sweep(Options):
    each: dict[str, list[str]]
    steps: list[dict[str, Any]]


class _Prepare(Options):
    inputs: str | list[str]
    out: str


class _Train(_Prepare):
    recipe: str = "default"
    set: dict[str, Any] = Field(default_factory=dict)


class _Evaluate(Options):
    trees: str
    gold: str
    label: str | None = None  # steps with one label are runs of one system


_BULK = (InputOptions, OutputOptions)
_KINDS: dict[str, tuple[type[BaseModel], ...]] = {
    "prepare": (_Prepare, *_BULK),
    "train": (_Train, TrainOptions, LanguageModelOptions, *_BULK),
    "parse": (_Prepare, ParseOptions, LanguageModelOptions, *_BULK),
    "evaluate": (_Evaluate, EvaluateOptions),
}


@dataclass(frozen=True)
class Job:
    cluster: ClusterOptions
    steps: list[tuple[str, dict[str, Any]]]  # a job's name, and its keyword arguments


def load_job(where: str, overrides: Mapping[str, Any], cluster: Mapping[str, Any]) -> Job:
    """Check every step before any runs. An override is a variable, or a setting for train steps."""
    settings = read_settings(where)
    try:
        file = validate(_File, settings)
        variables = {"sample": str(files("rayem") / "sample")} | file.vars
        variables |= {key: value for key, value in overrides.items() if key in variables}
        if unset := [key for key, value in variables.items() if value is None]:
            raise UsageError(f"this job needs --set {unset[0]}=VALUE.")
        rest = {key: value for key, value in overrides.items() if key not in variables}
        steps = [_step(*step, rest) for step in _flatten(file.steps, variables)]
        if rest and not any(name == "train" for name, _ in steps):
            raise unknown("variable", next(iter(rest)), variables)
        return Job(validate(ClusterOptions, {**_fill(file.cluster, variables), **cluster}), steps)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None


def run_job(job: Job, *, overwrite: bool = False) -> dict[str, list[dict[str, Any]]]:
    """Returns the evaluations by label. Steps that are done cost next to nothing."""
    results: dict[str, list[dict[str, Any]]] = {}
    with jobs.cluster(job.cluster):
        for number, (name, given) in enumerate(job.steps, 1):
            arguments = dict(given)
            target = arguments.get("out") or arguments["trees"]
            log.info("Step %d of %d: %s %s", number, len(job.steps), name, target)
            if name == "evaluate":
                label = arguments.pop("label", None) or target
                results.setdefault(label, []).append(
                    evaluate([arguments.pop("trees")], **arguments)
                )
            else:
                getattr(jobs, name)(**arguments | ({"overwrite": True} if overwrite else {}))
    return results


def submit_job(
    where: str,
    address: str,
    overrides: Mapping[str, Any],
    cluster: Mapping[str, Any],
    overwrite: bool,
) -> int:
    """Check the file here, run it on the cluster, and return its exit status."""
    load_job(where, overrides, cluster)
    flags = [
        f"--set={key}={'null' if value is None else value}" for key, value in overrides.items()
    ]
    flags += [f"--{name.replace('_', '-')}={value}" for name, value in cluster.items()]
    return submit(locate(where).read(), address, flags + ["--overwrite"] * overwrite)


def table(results: Mapping[str, list[dict[str, Any]]]) -> str:
    width = max(map(len, ["system", *results]))
    lines = [f"{'system':<{width}}  runs  span F1"]
    for label, runs in results.items():
        scores = [run["span"]["f1"] for run in runs]
        spread = f" ± {stdev(scores):.1f}" if len(scores) > 1 else ""
        lines.append(f"{printable(label):<{width}}  {len(scores):>4}  {mean(scores):.1f}{spread}")
    return "\n".join(lines)


def _flatten(
    steps: list[dict[str, Any]], variables: Mapping[str, Any]
) -> Iterator[tuple[str, Any]]:
    for step in steps:
        if "each" in step:
            sweep = validate(_Sweep, step)
            for values in product(*_fill(sweep.each, variables).values()):
                yield from _flatten(
                    sweep.steps, {**variables, **dict(zip(sweep.each, values, strict=True))}
                )
        elif len(step) != 1 or not isinstance(next(iter(step.values())), dict):
            raise UsageError(f"a step is one of {', '.join(_KINDS)}, with its options below it.")
        else:
            yield next(iter(_fill(step, variables).items()))


def _step(
    name: str, given: dict[str, Any], settings: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    if name not in _KINDS:
        raise unknown("step", name, _KINDS)
    named = {"start" if key == "from" else key.replace("-", "_"): v for key, v in given.items()}
    if named.get("model") == "":  # A variable cannot be null, so this stands for the default.
        del named["model"]
    parts = divide(named, *_KINDS[name])
    arguments = {k: v for part in parts for k, v in part.model_dump(exclude_unset=True).items()}
    if name == "train":
        arguments["settings"] = arguments.pop("set", {}) | dict(settings)
        from rayem.training.recipes import resolve

        resolve(*jobs.read_recipe(parts[0].recipe, arguments["settings"]))
    elif name == "parse":
        check_format(parts[1].format)
        check_name(parts[1].baseline or PRIOR)
    return name, arguments


def _fill(value: Any, variables: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _fill(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, variables) for item in value]
    try:
        return Template(value).substitute(variables) if isinstance(value, str) else value
    except KeyError as error:
        raise unknown("variable", error.args[0], variables) from None
    except ValueError:
        raise UsageError(f"{value}: write a variable as $name, and a dollar sign as $$.") from None
