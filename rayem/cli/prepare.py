"""rayem prepare"""

from typing import Annotated, Any

import typer

from rayem.cli.flags import DryRun, Inputs, with_flags
from rayem.options import ClusterOptions, InputOptions, OutputOptions


@with_flags(InputOptions, OutputOptions, ClusterOptions)
def prepare(
    inputs: Inputs,
    out: Annotated[str, typer.Option(metavar="CORPUS", help="A folder or an s3:// URI.")],
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Annotate documents once, into a corpus to train on or parse."""
    from rayem.api import jobs
    from rayem.jobs.estimate import Estimate

    result = jobs.prepare(inputs, out, dry_run=dry_run, **options)
    if dry_run:
        print(Estimate(**result))
