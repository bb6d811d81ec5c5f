"""rayem view"""

from typing import Annotated, Literal

import typer

from rayem.core.text import counted


def view(
    trees: Annotated[str, typer.Argument(help="A file, folder or glob of trees.")],
    out: Annotated[
        str | None,
        typer.Option(metavar="PAGE.html|PICTURE.svg", help="The file to write. Default: print."),
    ] = None,
    gold: Annotated[
        str | None, typer.Option(metavar="TREES", help="Gold trees to show beside them.")
    ] = None,
    id: Annotated[list[str] | None, typer.Option(help="Show this document. Repeatable.")] = None,
    first: Annotated[
        int | None,
        typer.Option(min=1, help="Without --id, show so many. Default: 200; in a picture, 1."),
    ] = None,
    format: Annotated[
        Literal["html", "tree"] | None,
        typer.Option(help="html writes the page; tree draws on the terminal."),
    ] = None,
) -> None:
    """Show trees beside their text, in a web page, an SVG picture or on the terminal."""
    from rayem.core.errors import UsageError
    from rayem.jobs import view as job
    from rayem.report.terminal import draw

    if out is not None and format != "tree":
        count = job.view(trees, out, gold=gold, ids=id or (), first=first)
        typer.echo(f"Wrote {counted(count, 'tree')} to {out}", err=True)
    elif out is None and gold is None and format != "html":
        print("\n\n".join(map(draw, job.choose(trees, id or (), first or job.DOCUMENTS)[0])))
    else:
        raise UsageError(
            "--gold and --format html need --out PAGE.html. --format tree takes no --out."
        )
