"""rayem extract"""

import sys
from typing import Annotated, Literal

import typer

from rayem.core.errors import UsageError
from rayem.core.text import counted


def extract(
    trees: Annotated[str, typer.Argument(help="A file, folder or glob of trees.")],
    passages: Annotated[
        int | None,
        typer.Option(
            metavar="CHARACTERS", help="Cut each text into passages of at most this size."
        ),
    ] = None,
    overlap: Annotated[
        int,
        typer.Option(metavar="CHARACTERS", help="Repeat up to so much of the passage before."),
    ] = 0,
    summary: Annotated[
        int | None,
        typer.Option(metavar="WORDS", help="Summarise each text in at most so many words."),
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder or s3:// URI. Default: print.")
    ] = None,
    format: Annotated[
        Literal["jsonl", "parquet"], typer.Option(help="The format of the rows.")
    ] = "jsonl",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier extraction in that folder.")
    ] = False,
) -> None:
    """Turn trees into passages for retrieval, or into summaries."""
    from rayem.jobs import extract as job

    wanted = job.Extraction(passages, overlap, summary)
    if out is not None:
        count = job.extract(trees, wanted, out, format, overwrite=overwrite)
        typer.echo(f"Wrote {counted(count, 'row')} to {out}", err=True)
    elif format == "jsonl":
        job.print_rows(trees, wanted, sys.stdout.buffer)
    else:
        raise UsageError("--format parquet needs --out.")
