"""Ray as users meet it: embedded, a cluster with GPUs and the jobs API, and the autoscaler."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from tests import servers
from tests import tiny_jobs as jobs
from tests.servers import ROOT, Cluster, Command, actors, rayem, until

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


@pytest.fixture(scope="module")
def cluster(store):
    with Cluster(store.env, dashboard=True) as running:
        running.add_node()
        yield running


def test_submit_returns_the_status_and_a_gpu_that_cannot_come_is_not_waited_for(cluster, bucket):
    """The three commands run side by side, since each spends most of its time waiting."""
    submit = "submit", "--address", f"http://127.0.0.1:{cluster.dashboard}", "--workers=1"
    absent = [f"--set={name}={bucket}/absent-{name}" for name in ("input", "model", "out")]
    files = jobs.write_documents(f"{bucket}/in", 1)
    pool = "--address", cluster.address, "--gpu-workers=9", "--workers-per-gpu=4"
    smoke = ROOT / "jobs/smoke.yaml", f"--set=out={bucket}/smoke"
    with (
        Command(*submit, *smoke, env=cluster.env) as good,
        Command(*submit, ROOT / "jobs/bulk-parse.yaml", *absent, env=cluster.env) as bad,
        Command("prepare", files, "--out", f"{bucket}/out", *pool, env=cluster.env) as gpu,
    ):
        assert "Epoch 2 of 2" in good.finish()
        assert "holds no model" in bad.finish(1)
        assert "needs 3 GPUs, but the cluster has 0 and cannot grow" in gpu.finish(1)
    assert len(jobs.trees(f"{bucket}/smoke/trees")) == 10


def test_workers_and_a_gpu_trainer_are_placed_and_a_path_must_be_on_every_node(
    cluster, bucket, tmp_path
):
    """The GPU is one that Ray only counts, so its workers say that they use their CPU."""
    files, local = (
        jobs.write_documents(f"{bucket}/in", 30),
        jobs.write_documents(tmp_path / "in", 2),
    )
    hide = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs none {local} && exec "$@"', "sh"]
    gpu_node = cluster.add_node(gpus=1, prefix=hide if servers.can_unshare() else ())
    pool = "--address", cluster.address, "--workers=1", "--trainer-device=cuda"
    pool += "--gpu-workers=2:3", "--workers-per-gpu=2"
    train = "train", files, "--out", f"{bucket}/run", "--shard-mb=0.002", *pool
    settings = ["--recipe=paper", *jobs.flags(jobs.TINY | {"epochs": 10_000})]
    with Command(*train, *settings, env=cluster.env | {"CUDA_VISIBLE_DEVICES": ""}) as job:
        job.until(lambda: "Epoch 2 of" in job.log and job.log.count("finds no CUDA device") == 2)
        placed = [
            len(actors(node, kind)) for node in cluster.nodes for kind in ("Worker", "Trainer")
        ]
    assert placed == [1, 0, 2, 1]
    if servers.can_unshare():
        prepare = "prepare", local, "--out", f"{bucket}/out", "--address", cluster.address
        assert f"cannot see {local}" in rayem(*prepare, env=cluster.env, status=1)
    cluster.remove_node(gpu_node)


def test_an_address_where_nothing_answers(tmp_path):
    files, address = jobs.write_documents(tmp_path / "in", 1), f"127.0.0.1:{servers.free_port()}"
    log = rayem("prepare", files, "--out", tmp_path / "out", "--address", address, status=1)
    assert log.splitlines() == [f"Error: --address {address}: no Ray cluster answers there."]


def test_the_autoscaler_goes_from_zero_up_and_back(tmp_path):
    files = jobs.write_documents(tmp_path / "in", 30)
    with servers.autoscaled(tmp_path) as cluster:
        assert cluster.added_nodes() == 0
        arguments = "parse", files, "--shard-mb=0.001", "--address", cluster.address
        with Command(*arguments, "--out", tmp_path / "out", env=cluster.env) as job:
            until(lambda: cluster.added_nodes() == 2)
            job.finish()
        assert len(jobs.trees(tmp_path / "out")) == 30
        arguments += "--gpu-workers=1", "--out", tmp_path / "more"
        with Command(*arguments, env=cluster.env) as job:
            until(lambda: cluster.added_nodes() == 0)
            log = job.finish(1)
        assert "--gpu-workers needs 1 GPU, but the cluster has 0 and cannot grow" in log
