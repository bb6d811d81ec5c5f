"""rayem evaluate"""

from typing import Annotated

import typer


def evaluate(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="TREES... GOLD", help="The trees of each run, then the gold trees."),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="TREES", help="Another system, for a paired test. Repeat for runs."),
    ] = None,
    binarize: Annotated[
        bool, typer.Option("--binarize", help="Make gold nodes binary, branching to the right.")
    ] = False,
    by_characters: Annotated[
        bool,
        typer.Option("--by-characters", help="Match spans by their text, where the EDUs differ."),
    ] = False,
    min_confidence: Annotated[
        float,
        typer.Option(metavar="P", help="In the tables by relation, count only nodes this sure."),
    ] = 0,
    per_document: Annotated[
        bool, typer.Option("--per-document", help="List each document's counts too.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score trees against gold trees."""
    import json

    from rayem.jobs import evaluate as job
    from rayem.report.scores import describe

    result = job.evaluate(
        paths[:-1],
        paths[-1],
        against=against or (),
        binarize=binarize,
        by_characters=by_characters,
        min_confidence=min_confidence,
    )
    print(json.dumps(result) if as_json else describe(result, per_document))
    for note in result["notes"]:
        typer.echo(note, err=True)
