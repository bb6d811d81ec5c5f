"""rayem submit"""

from typing import Annotated

import typer

from rayem.cli.flags import Settings
from rayem.core.settings import assignments


def submit(
    job: Annotated[
        str, typer.Argument(metavar="JOB.yaml", help="A job file, such as those in jobs/.")
    ],
    address: Annotated[
        str, typer.Option(metavar="URL", help="The URL of the cluster's Ray dashboard.")
    ],
    settings: Settings = None,
    workers: Annotated[str | None, typer.Option(help="CPU workers: N or MIN:MAX.")] = None,
    gpu_workers: Annotated[str | None, typer.Option(help="GPU workers: N or MIN:MAX.")] = None,
    workers_per_gpu: Annotated[int | None, typer.Option(help="GPU workers on one card.")] = None,
    task_timeout: Annotated[
        float | None, typer.Option(help="Seconds after which a silent worker is replaced.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace each step's earlier output.")
    ] = False,
) -> None:
    """Run a job file on a cluster, follow its log, and exit with its status."""
    from rayem.api.job_file import submit_job

    pools: dict[str, object]
    pools = {"workers": workers, "gpu_workers": gpu_workers, "workers_per_gpu": workers_per_gpu}
    pools["task_timeout"] = task_timeout
    given = {name: value for name, value in pools.items() if value is not None}
    raise typer.Exit(submit_job(job, address, assignments(settings or ()), given, overwrite))
