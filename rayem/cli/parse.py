"""rayem parse"""

import sys
from typing import Annotated, Any

import typer

from rayem.cli.flags import DryRun, Inputs, with_flags
from rayem.core.errors import UsageError
from rayem.options import (
    ClusterOptions,
    InputOptions,
    LanguageModelOptions,
    OutputOptions,
    ParseOptions,
)


@with_flags(ParseOptions, LanguageModelOptions, InputOptions, OutputOptions, ClusterOptions)
def parse(
    inputs: Inputs,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder or s3:// URI. Default: print.")
    ] = None,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Give every document its discourse tree."""
    from rayem.api import jobs, scratch
    from rayem.jobs.estimate import Estimate

    format = options.pop("format", ParseOptions().format)
    if dry_run:
        print(
            Estimate(**jobs.parse(inputs, out or "trees", format=format, dry_run=True, **options))
        )
    elif out is None:
        scratch.print_trees(inputs, sys.stdout.buffer, format, **options)
    elif format == scratch.DRAWING:
        raise UsageError("--format tree draws on the terminal, and takes no --out.")
    else:
        jobs.parse(inputs, out, format=format, **options)
