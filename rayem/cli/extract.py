"""rayem extract"""

import sys
from typing import Annotated, Any, Literal

import typer

from rayem.cli.flags import with_flags
from rayem.core.errors import UsageError
from rayem.core.text import counted
from rayem.options import ClusterOptions


@with_flags(ClusterOptions)
def extract(
    trees: Annotated[str, typer.Argument(help="A file, folder or glob of trees.")],
    relations: Annotated[
        bool, typer.Option("--relations", help="A row for each relation, with both of its texts.")
    ] = False,
    relation: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Keep only this class or fine relation. Repeatable."),
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", help="Keep only relations at least this sure.")
    ] = None,
    contains: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Keep only relations with this phrase.")
    ] = None,
    main: Annotated[
        bool, typer.Option("--main", help="A row for each text's main statement.")
    ] = False,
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
        bool, typer.Option("--overwrite", help="Start over, instead of continuing --out.")
    ] = False,
    **options: Any,
) -> None:
    """Turn trees into relations, main statements, passages or summaries."""
    from rayem.api.jobs import cluster
    from rayem.core.settings import validate
    from rayem.extract.rows import Extraction
    from rayem.jobs import extract as job
    from rayem.storage.location import locate

    filters = tuple(relation or ()), min_confidence, contains
    wanted = Extraction(passages, overlap, summary, main, relations, *filters)
    if out is not None:
        with cluster(validate(ClusterOptions, options)) as executor:
            count = job.extract(trees, wanted, locate(out), format, overwrite, executor)
        typer.echo(f"Wrote {counted(count, 'row')} to {out}", err=True)
    elif format == "jsonl":
        job.print_rows(trees, wanted, sys.stdout.buffer)
    else:
        raise UsageError("--format parquet needs --out.")
