"""rayem extract"""

import sys
from typing import Annotated, Any, Literal

import typer

from rayem.cli.flags import with_flags
from rayem.core.errors import UsageError
from rayem.core.text import counted
from rayem.options import ClusterOptions, ExtractOptions


@with_flags(ExtractOptions, ClusterOptions)
def extract(
    trees: Annotated[str, typer.Argument(help="A file, folder or glob of trees.")],
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder or s3:// URI. Default: print.")
    ] = None,
    format: Annotated[
        Literal["jsonl", "parquet"], typer.Option(help="The format of the rows.")
    ] = "jsonl",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start over, instead of continuing --out.")
    ] = False,
    **options: Any,
) -> None:
    """Turn trees into relations, main statements, passages or summaries."""
    from rayem.api.jobs import cluster
    from rayem.core.settings import divide
    from rayem.extract.rows import Extraction
    from rayem.jobs import extract as job
    from rayem.storage.location import locate

    wanted, where = divide(options, Extraction, ClusterOptions)
    if out is not None:
        with cluster(where) as executor:
            count = job.extract(trees, wanted, locate(out), format, overwrite, executor)
        typer.echo(f"Wrote {counted(count, 'row')} to {out}", err=True)
    elif format == "jsonl":
        job.print_rows(trees, wanted, sys.stdout.buffer)
    else:
        raise UsageError("--format parquet needs --out.")
