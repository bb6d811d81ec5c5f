"""However a job on one machine is stopped, it goes on to the result of an undisturbed one."""

import os
import shutil
import signal
import subprocess
import warnings
from pathlib import Path

import psutil
import pytest

from tests import servers
from tests.servers import until

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["train", "parse"])
def test_killed_then_interrupted_then_out_of_space_then_finished(name, cases, tmp_path, small_disk):
    case = cases(name)
    out = (small_disk or tmp_path) / "out"
    with case.command(out, "--workers=2") as job:
        with case.midway(job, out):
            started = servers.family(job.process)[1:]
            with case.command(out, "--workers=0") as rival:
                assert "is being written by process" in rival.finish(1)
        job.process.kill()
        until(lambda: not any(map(alive, started)), 30)
    with case.command(out, "--workers=1") as job:
        with case.midway(job, out):
            started = servers.family(job.process)[1:]
            if case.name == "train":
                os.killpg(job.process.pid, signal.SIGINT)  # as a terminal sends it
            else:
                job.process.terminate()
        log = job.finish(1)
    assert "Continuing" in log
    assert log.splitlines()[-1].startswith(f"Stopped. To continue: rayem {case.name}")
    assert "Traceback" not in log
    assert "SIGTERM" not in log  # Ray's C++ stack trace
    until(lambda: not any(map(alive, started)), 5)
    if small_disk:
        filler = small_disk / "filler"
        with case.command(out, "--workers=0") as job:
            with case.midway(job, out), pytest.raises(OSError, match="No space"):
                filler.write_bytes(bytes(shutil.disk_usage(small_disk).total))
            assert "Free some space" in job.finish(1).splitlines()[-1]
        filler.unlink()
    with case.command(out, "--workers=0") as job:
        job.finish()
    assert case.result(out) == case.expected


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 20 MB that only its holder process has mounted, where that is allowed."""
    if not servers.can_unshare():
        warnings.warn("There are no mount namespaces, so a full disk is not tried.", stacklevel=1)
        yield None
        return
    script = f"mount -t tmpfs -o size=20m none {tmp_path} && echo && exec sleep 600"
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", script], stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")
        holder.kill()


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
