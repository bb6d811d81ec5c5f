"""rayem status"""

import json
from typing import Annotated

import typer


def status(
    output: Annotated[str, typer.Argument(metavar="CORPUS|RUN|DIR", help="Any job's --out.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show how far a job has come, from its output alone."""
    from rayem.jobs import status as job

    found = job.status(output)
    print(json.dumps(found) if as_json else job.describe(found))
