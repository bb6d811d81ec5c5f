"""rayem submit"""

from typing import Annotated, Any

import typer

from rayem.cli.flags import Settings, with_flags
from rayem.core.settings import assignments
from rayem.options import ClusterOptions


@with_flags(ClusterOptions, without="address")
def submit(
    job: Annotated[
        str, typer.Argument(metavar="JOB.yaml", help="A job file, such as those in jobs/.")
    ],
    address: Annotated[
        str, typer.Option(metavar="URL", help="The URL of the cluster's Ray dashboard.")
    ],
    settings: Settings = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace each step's earlier output.")
    ] = False,
    **options: Any,
) -> None:
    """Run a job file on a cluster, follow its log, and exit with its status."""
    from rayem.api.job_file import submit_job

    raise typer.Exit(submit_job(job, address, assignments(settings or ()), options, overwrite))
