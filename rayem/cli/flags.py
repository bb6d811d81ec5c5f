"""Flags that several commands share, made from the fields of an options class."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from rayem.options import (
    ClusterOptions,
    InputOptions,
    LanguageModelOptions,
    OutputOptions,
    TrainOptions,
)

Command = Callable[..., None]
Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT...", help="A corpus, or files, folders and globs; - for stdin."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change one setting. May be given several times."
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Estimate the time and the output's size from a sample.")
]

_PANELS = {
    InputOptions: "Input",
    TrainOptions: "Training",
    LanguageModelOptions: "Language model",
    OutputOptions: "Output",
    ClusterOptions: "Cluster",
}
# The other flags are named as their fields.
_FLAGS = {"start": "--from", "text": " /--no-text", "page_columns": " /--no-page-columns"}


def with_flags(*kinds: type[BaseModel], without: str = "") -> Callable[[Command], Command]:
    """Give a command a flag for each field. Its `**options` get the flags that were typed."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        names = {name: kind for kind in kinds for name in kind.model_fields if name != without}
        shared = [_flag(kind, name) for name, kind in names.items()]
        shared.append(
            inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
        )

        @wraps(command)
        def run(context: Any, **values: Any) -> None:
            for name in names:
                if context.get_parameter_source(name).name == "DEFAULT":
                    del values[name]
            command(**values)

        run.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
        run.__annotations__ = {flag.name: flag.annotation for flag in own + shared}
        return run

    return decorate


def _flag(kind: type[BaseModel], name: str) -> inspect.Parameter:
    field = kind.model_fields[name]
    repeatable = isinstance(field.default, tuple)
    option = typer.Option(
        _FLAGS.get(name, f"--{name.replace('_', '-')}"),
        help=field.description,
        metavar=field.title,
        show_default=field.default is not True,
        rich_help_panel=_PANELS.get(kind),
    )
    annotation: Any = list[str] | None if repeatable else field.annotation
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if repeatable else field.default,
        annotation=Annotated[annotation, option],
    )
