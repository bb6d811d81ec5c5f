"""rayem train"""

from typing import Annotated, Any

import typer

from rayem.cli.flags import DryRun, Inputs, Settings, with_flags
from rayem.core.settings import assignments
from rayem.options import (
    ClusterOptions,
    InputOptions,
    LanguageModelOptions,
    OutputOptions,
    TrainOptions,
)


@with_flags(TrainOptions, LanguageModelOptions, InputOptions, OutputOptions, ClusterOptions)
def train(
    inputs: Inputs,
    out: Annotated[str, typer.Option(metavar="RUN", help="A folder or an s3:// URI.")],
    recipe: Annotated[
        str,
        typer.Option(metavar="NAME", help="default, adapters, transformer, paper or FILE.yaml."),
    ] = "default",
    settings: Settings = None,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Learn a model from unlabeled documents, and from gold trees if you have any."""
    from rayem.api import jobs

    changes = assignments(settings or ())
    result = jobs.train(inputs, out, recipe=recipe, settings=changes, dry_run=dry_run, **options)
    if dry_run:
        from rayem.training.forecast import Forecast

        print(Forecast(**result))
