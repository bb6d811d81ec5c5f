"""rayem convert"""

from typing import Annotated

import typer

from rayem.core.text import counted


def convert(
    trees: Annotated[str, typer.Argument(help="A file, folder or glob of trees.")],
    format: Annotated[str, typer.Option(help="jsonl, parquet, brackets, dis, rs3 or rsd.")],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder to write into.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier conversion in that folder.")
    ] = False,
    allow_incomplete: Annotated[
        bool, typer.Option("--allow-incomplete", help="Take the trees of an unfinished parse.")
    ] = False,
) -> None:
    """Rewrite trees in another format."""
    from rayem.jobs import convert as job

    count = job.convert(trees, format, out, overwrite=overwrite, allow_incomplete=allow_incomplete)
    typer.echo(f"Wrote {counted(count, 'tree')} to {out}", err=True)
