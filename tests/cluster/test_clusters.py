"""Ray as users meet it: embedded, and under the autoscaler."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from tests import servers
from tests import tiny_jobs as jobs
from tests.servers import Command, rayem, until

pytestmark = pytest.mark.slow


def test_an_embedded_run_stays_on_loopback_and_leaves_nothing(tmp_path, require):
    require(shutil.which("strace"), "strace")
    files, trace, home = (
        jobs.write_documents(tmp_path / "in", 6),
        tmp_path / "trace",
        tmp_path / "home",
    )
    home.mkdir()
    prefix = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-o",
        trace,
        "-e",
        "bind,connect,sendto,sendmsg,sendmmsg",
    ]
    if servers.can_unshare() and shutil.which("ip"):  # should Ray try to get out, it fails
        prefix = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *prefix]
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        env = {"HOME": str(home), "TMPDIR": scratch}
        # strace ends only when every process that it follows has.
        rayem(
            "train",
            files,
            "--out",
            tmp_path / "run",
            "--workers=2",
            "--recipe=paper",
            *jobs.flags(jobs.TINY),
            prefix=prefix,
            env=env,
        )
        assert not list(Path(scratch).glob("ray*"))
    addresses = set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', trace.read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not list(home.glob("*ray*"))


def test_an_address_where_nothing_answers(tmp_path):
    files, address = jobs.write_documents(tmp_path / "in", 1), f"127.0.0.1:{servers.free_port()}"
    log = rayem("prepare", files, "--out", tmp_path / "out", "--address", address, status=1)
    assert log.splitlines() == [f"Error: --address {address}: no Ray cluster answers there."]


def test_the_autoscaler_goes_from_zero_up_and_back(tmp_path):
    files = jobs.write_documents(tmp_path / "in", 30)
    with servers.autoscaled(tmp_path) as cluster:
        assert cluster.added_nodes() == 0
        arguments = "parse", files, "--shard-mb=0.001", "--address", cluster.address
        on_gpu = *arguments, "--gpu-workers=1", "--out", tmp_path / "more"
        with (
            Command(*arguments, "--out", tmp_path / "out", env=cluster.env) as job,
            Command(*on_gpu, env=cluster.env) as hopeless,  # which spends its time waiting
        ):
            until(lambda: cluster.added_nodes() == 2)
            job.finish()
            until(lambda: cluster.added_nodes() == 0)
            log = hopeless.finish(1)
        assert len(jobs.trees(tmp_path / "out")) == 30
        assert "--gpu-workers needs 1 GPU, but the cluster has 0 and cannot grow" in log
