"""rayem parse"""

import sys
from typing import Annotated, Any

import typer

from rayem.cli.flags import DryRun, Inputs, with_flags
from rayem.core.errors import UsageError
from rayem.core.options import InputOptions
from rayem.core.run_options import ClusterOptions, OutputOptions


@with_flags(InputOptions, OutputOptions, ClusterOptions)
def parse(
    inputs: Inputs,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="RUN", help="A run of train, or en. Default: en for English, else the prior."
        ),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="prior, or an initialiser such as RB2_RB_LB.")
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder or s3:// URI. Default: print.")
    ] = None,
    format: Annotated[
        str, typer.Option(help="jsonl, parquet, brackets, dis, rs3 or rsd; tree draws it.")
    ] = "jsonl",
    no_text: Annotated[bool, typer.Option("--no-text", help="Leave text out of Parquet.")] = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Give every document its discourse tree."""
    from rayem.api import jobs, scratch
    from rayem.jobs.estimate import Estimate

    options |= {"model": model, "baseline": baseline, "text": not no_text}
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
