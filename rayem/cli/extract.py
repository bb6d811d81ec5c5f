"""rayem extract"""

import sys
from typing import Annotated, Any, Literal

import typer

from rayem.cli.flags import with_flags
from rayem.options import ClusterOptions, ExtractOptions, OutputOptions


@with_flags(ExtractOptions, OutputOptions, ClusterOptions)
def extract(
    trees: Annotated[
        list[str], typer.Argument(metavar="TREES...", help="Files, folders or globs of trees.")
    ],
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder or s3:// URI. Default: print.")
    ] = None,
    format: Annotated[
        Literal["jsonl", "csv", "parquet"], typer.Option(help="The format of the rows.")
    ] = "jsonl",
    **options: Any,
) -> None:
    """Turn trees into tables of quotations, causes, relations, passages or summaries."""
    from rayem.api import jobs

    if out is None:
        jobs.print_rows(trees, sys.stdout.buffer, format=format, **options)
    else:
        jobs.extract(trees, out, format=format, **options)
