"""rayem inspect"""

from typing import Annotated, Any

import typer

from rayem.cli.flags import Inputs, with_flags
from rayem.core.text import printable
from rayem.options import InputOptions


@with_flags(InputOptions)
def inspect(
    inputs: Inputs,
    model: Annotated[str, typer.Option(metavar="RUN", help="A run of train, en, multi or large.")],
    top: Annotated[int, typer.Option(min=1, help="How many spans to show.")] = 10,
    max_span: Annotated[int, typer.Option(min=2, help="Most EDUs in a span.")] = 8,
    **options: Any,
) -> None:
    """Show the spans that a model scores highest."""
    from rayem.api import scratch

    for span in scratch.inspect(inputs, model, top, max_span, **options):
        inside = typer.style(printable(" ".join(f"[{edu}]" for edu in span.edus)), bold=True)
        typer.echo(f"{span.score:.2f}  {printable(span.id)}  EDUs [{span.start}, {span.end})")
        typer.echo(f"    {printable(span.before)} {inside} {printable(span.after)}\n")
