"""Jobs on one running cluster. Each test finds and leaves it with one node of one core."""

import signal
import time

import pytest

from rayem.core import retry
from rayem.jobs.status import status
from rayem.storage.location import locate
from tests import servers
from tests import tiny_jobs as jobs
from tests.servers import ROOT, Cluster, Command, actors, rayem, until

pytestmark = pytest.mark.slow
OUTAGE = 2.5 * retry.FIRST_CONTACT  # seconds, far more than a store that never answered is given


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


@pytest.mark.parametrize("name", ["train", "parse"])
def test_lost_and_added_machines_and_a_store_that_is_down(name, cases, cluster, store):
    case = cases(name)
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
