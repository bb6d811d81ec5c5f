"""rayem evaluate"""

from typing import Annotated, Any

import typer

from rayem.cli.flags import with_flags
from rayem.options import EvaluateOptions


@with_flags(EvaluateOptions)
def evaluate(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="TREES... GOLD", help="The trees of each run, then the gold trees."),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="TREES", help="Another system, for a paired test. Repeat for runs."),
    ] = None,
    per_document: Annotated[
        bool, typer.Option("--per-document", help="List each document's counts too.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    **options: Any,
) -> None:
    """Score trees against gold trees."""
    import json

    from rayem.jobs import evaluate as job
    from rayem.report.scores import describe

    result = job.evaluate(paths[:-1], paths[-1], against=against or (), **options)
    print(json.dumps(result) if as_json else describe(result, per_document))
    for note in result["notes"]:
        typer.echo(note, err=True)
