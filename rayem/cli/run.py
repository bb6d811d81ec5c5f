"""rayem run"""

from typing import Annotated, Any

import typer

from rayem.cli.flags import Settings, with_flags
from rayem.core.settings import assignments
from rayem.options import ClusterOptions


@with_flags(ClusterOptions)
def run(
    job: Annotated[
        str, typer.Argument(metavar="JOB.yaml", help="A job file, such as those in jobs/.")
    ],
    settings: Settings = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace each step's earlier output.")
    ] = False,
    **options: Any,
) -> None:
    """Run the steps of a job file, or continue them."""
    from rayem.api.job_file import load_job, run_job, table

    loaded = load_job(job, assignments(settings or ()), options)
    if results := run_job(loaded, overwrite=overwrite):
        print(table(results))
