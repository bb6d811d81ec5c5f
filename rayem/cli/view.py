"""rayem view"""

from typing import Annotated, Literal

import typer

from rayem.core.text import counted


def view(
    trees: Annotated[str, typer.Argument(help="A file, folder or glob of trees.")],
    out: Annotated[
        str | None,
        typer.Option(metavar="PAGE.html", help="The page to write. Without it, trees are printed."),
    ] = None,
    gold: Annotated[
        str | None, typer.Option(metavar="TREES", help="Gold trees to show beside them.")
    ] = None,
    id: Annotated[list[str] | None, typer.Option(help="Show this document. Repeatable.")] = None,
    first: Annotated[int, typer.Option(min=1, help="Without --id, show so many documents.")] = 200,
    format: Annotated[
        Literal["html", "tree"] | None,
        typer.Option(help="html writes the page; tree draws on the terminal."),
    ] = None,
) -> None:
    """Show trees beside their text, in a web page or on the terminal."""
    from rayem.core.errors import UsageError
    from rayem.jobs import view as job
    from rayem.report.terminal import draw

    if out is not None and format != "tree":
        count = job.view(trees, out, gold=gold, ids=id or (), first=first)
        typer.echo(f"Wrote {counted(count, 'tree')} to {out}", err=True)
    elif out is None and gold is None and format != "html":
        print("\n\n".join(map(draw, job.choose(trees, id or (), first)[0])))
    else:
        raise UsageError("A page, and so --gold, needs --out PAGE.html; --format tree only prints.")
