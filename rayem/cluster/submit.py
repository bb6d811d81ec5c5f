"""Running a job file on a cluster through Ray's jobs API."""

import base64
import logging
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from rayem.core.errors import RayemError, UsageError
from rayem.core.text import first_line

POLL = 1.0  # seconds
MOST_SILENT_POLLS = 60

log = logging.getLogger(__name__)


def submit(job: bytes, address: str, arguments: Sequence[str]) -> int:
    """Copy the job's log to standard error as it grows, and return its exit status."""
    from ray.job_submission import JobStatus, JobSubmissionClient

    if not address.startswith(("http://", "https://")):
        raise UsageError("--address takes the dashboard's URL, such as http://127.0.0.1:8265.")
    # The file travels inside the command, so nothing of the working directory is uploaded.
    run = shlex.join(
        ["python", "-m", "rayem", "run", "/dev/stdin", "--address", "auto", *arguments]
    )
    command = f"echo {base64.b64encode(job).decode()} | base64 -d | {run}"
    try:
        client = JobSubmissionClient(address)
        name = client.submit_job(entrypoint=command)
    except Exception as error:  # the client raises ConnectionError, RuntimeError and Ray's own
        raise RayemError(f"{address}: {first_line(error)}") from None
    log.info("Submitted as %s. Ctrl-C leaves it running.", name)

    shown = silent = 0
    while silent < MOST_SILENT_POLLS:
        silent += 1
        with suppress(OSError, RuntimeError):  # a tunnel may drop for a moment
            info, text = client.get_job_info(name), client.get_job_logs(name)
            sys.stderr.write(text[shown:])
            shown, silent = len(text), 0
            if info.status.is_terminal():
                failure = 2 if info.driver_exit_code == 2 else 1
                return 0 if info.status == JobStatus.SUCCEEDED else failure
        time.sleep(POLL)
    raise RayemError(f"{address} no longer answers. The job may run on: `ray job logs {name}`.")
