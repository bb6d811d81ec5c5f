"""Whatever dies in the middle of a job, the result is that of a job that nothing disturbed."""

import os
import shutil
import signal
import subprocess
import time
import warnings
from pathlib import Path

import psutil
import pytest

from rayem.jobs.status import status
from rayem.storage.location import locate
from tests import servers
from tests.cases import Case
from tests.servers import Cluster, actors, until

pytestmark = pytest.mark.slow
OUTAGE = 20  # seconds


@pytest.fixture(scope="module", params=["train", "parse"])
def case(request, store):
    return Case(request.param, f"s3://archive/faults-{request.param}")


@pytest.fixture(scope="module")
def cluster(store):
    with Cluster(store.env) as running:
        running.add_node()
        yield running


def test_lost_and_added_machines_and_a_store_that_is_down(case, cluster, store):
    out, first = f"{case.folder}/machines", cluster.nodes[0]
    with case.command(out, "--address", cluster.address, "--workers=1:2", env=cluster.env) as job:
        with case.midway(job, out):
            assert status(out)["state"] == "running"
            [worker] = actors(first, "Worker")
            worker.kill()
        job.until(lambda: actors(first, "Worker") not in ([], [worker]))
        if case.name == "train":
            with case.midway(job, out):
                actors(cluster.head, "Trainer")[0].kill()
            job.until(lambda: "Continuing" in job.log)
        with case.midway(job, out):
            if store.minio:  # moto's server would forget its objects
                store.stop()
        if not store.minio:
            job.process.send_signal(signal.SIGSTOP)
        back = time.monotonic() + OUTAGE * bool(store.minio)
        try:
            second = cluster.add_node()
            until(lambda: actors(second, "Worker"))
            time.sleep(max(back - time.monotonic(), 0))
        finally:
            if store.minio:
                store.start()
            job.process.send_signal(signal.SIGCONT)
        with case.midway(job, out):
            cluster.remove_node(first)
        log = job.finish()
    assert case.result(out) == case.expected
    assert "was lost" in log
    assert "Traceback" not in log
    until(lambda: not actors(second, "Worker") + actors(cluster.head, "Trainer"))
    stored = [locate(entry.uri).read() for entry in locate(out).walk()]
    assert not any(servers.SECRET.encode() in data for data in [log.encode(), *stored])


def test_killed_then_interrupted_then_out_of_space_then_finished(case, tmp_path, small_disk):
    out = (small_disk or tmp_path) / "out"
    with case.command(out, "--workers=2") as job:
        with case.midway(job, out):
            started = servers.family(job.process)[1:]
            # Ray's two idle agents take a minute to end, trying to report the raylet's death.
            agents = [each for each in started if "Agent" in " ".join(each.cmdline())]
            with case.command(out, "--workers=0") as rival:
                assert "is being written by process" in rival.finish(1)
        job.process.kill()
        until(lambda: not any(map(alive, set(started) - set(agents))), 30)
        for agent in filter(alive, agents):
            agent.kill()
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
