"""The executor on an embedded Ray inside this process."""

import os
from contextlib import closing

import pytest

import rayem
from rayem.api.jobs import cluster
from rayem.core.errors import RayemError
from rayem.jobs.bulk.driver import run_shards
from rayem.jobs.bulk.text_reader import TextReader
from rayem.jobs.executor import LostError
from rayem.options import ClusterOptions, InputOptions, OutputOptions
from rayem.storage.location import locate
from tests.faults import Chores, Fragile
from tests.servers import until
from tests.tiny_jobs import TINY, rejected, trees, weights, write_documents


@pytest.fixture(scope="module")
def executor():
    with cluster(ClusterOptions(workers="2")) as running:
        running.expect(small=False)
        yield running


@pytest.fixture
def impatient(executor):
    """The same executor with a short timeout, once its workers and trainer have started."""
    job, inner = executor.share(Chores()), executor._ray
    while len({pid for _, pid in executor.map(job, Chores.nothing, [()] * 50)}) < 2:
        pass
    executor.get(executor.tell_trainer(job, Chores.nothing))
    patient, inner._timeout = inner._timeout, 3
    yield job
    inner._timeout = patient


def test_any_number_of_workers_gives_the_same_bytes(executor, tmp_path):
    files = write_documents(tmp_path / "in", 40, edus=60)
    # Workers add up the nine pieces of a full batch. The trainer takes part in the last batch.
    settings = {"epochs": 2, "init_epochs": 1, "batch_size": 17, "piece_size": 2}
    models = set()
    for workers in ("0", "1", "2"):
        executor._ray.close()  # leaves the CPUs to a pool of another size
        with cluster(ClusterOptions(workers=workers)) as pool:
            pool.trainer_among_workers = True  # as if this pool had started the running Ray
            rayem.train(files, tmp_path / workers, recipe="paper", settings=settings, shard_mb=0.02)
            models.add(weights(tmp_path / workers))
    assert len(models) == 1


def test_a_document_that_kills_its_worker_is_rejected_alone(executor, tmp_path):
    out = locate(tmp_path / "corpus")
    job, files = (
        Fragile(TextReader.of(InputOptions(), out), {}, InputOptions()),
        write_documents(tmp_path / "in", 4),
    )
    summary, _ = run_shards(job, "corpus", [str(files)], OutputOptions(max_rejected=1), executor)
    assert (summary.documents, [row["id"] for row in rejected(out)]) == (3, ["d2"])
    rayem.parse(out.uri, tmp_path / "trees")
    assert [tree["id"] for tree in trees(tmp_path / "trees")] == ["d0", "d1", "d3"]


def test_a_stalled_shard_is_done_again(executor, impatient, tmp_path):
    [(_, result)] = executor.map(impatient, Chores.stall_once, [(tmp_path / "mark",)])
    assert result == "done"


def test_a_stalled_gradient_ends_its_worker_and_not_the_trainer(executor, impatient, tmp_path):
    trainer = executor.get(executor.tell_trainer(impatient, Chores.nothing))
    piece = executor.submit(impatient, Chores.stall_once, (tmp_path / "mark",))
    with pytest.raises(LostError, match="a worker was silent"):
        executor.get(executor.tell_trainer(impatient, Chores.wait_for, executor.lazy(piece)))
    assert executor.get(executor.tell_trainer(impatient, Chores.nothing)) == trainer


def test_a_stalled_trainer_is_ended_and_not_the_worker_that_waits_for_it(
    executor, impatient, tmp_path
):
    workers = set(executor._ray._pool.ready)
    update = executor.tell_trainer(impatient, Chores.stall_once, tmp_path / "mark")
    executor.submit(impatient, Chores.wait_for, (executor.lazy(update),))
    with pytest.raises(LostError, match="the trainer was silent"):
        executor.get(update)
    until(lambda: executor.reserve(2) and set(executor._ray._pool.ready) == workers)


def test_an_error_of_the_work_is_raised_and_not_retried(executor):
    job = executor.share(Chores())
    with pytest.raises(KeyError, match="of the work itself"):
        list(executor.map(job, Chores.fail, [()]))
    piece = executor.lazy(executor.submit(job, Chores.fail, ()))
    with pytest.raises(KeyError, match="of the work itself"):
        executor.get(executor.tell_trainer(job, Chores.wait_for, piece))


def test_a_workers_memory_is_declared_to_ray_and_limits_their_number(executor, caplog):
    import ray

    from rayem.cluster.executor import RayExecutor

    executor._ray.close()  # leaves the CPUs to the pools below
    free = int(ray.cluster_resources()["memory"])
    for asked, share, workers in ((None, 0.4, 2), (None, 0.6, 1), ((2, 2), 0.6, 2)):
        with closing(RayExecutor(asked, (0, 0), 60, embedded=True)) as pool:
            pool.expect(small=False, memory=int(free * share))
            [(_, given)] = pool.map(pool.share(Chores()), Chores.resources, [()])
            assert pool.most_workers == workers
            assert given["memory"] == pytest.approx(free * min(share, 1 / workers))
            assert ("GB are free" in caplog.text) == bool(asked)


def test_workers_have_the_users_home(executor):
    [(_, home)] = executor.map(executor.share(Chores()), Chores.environment, [("HOME",)])
    assert home == os.environ["HOME"]


def test_rays_start_did_not_wait_for_the_dashboards_agent(executor):
    import ray

    assert [node["MetricsExportPort"] for node in ray.nodes()] == [-1]


def test_a_parser_runs_in_ray_data(executor):
    import ray.data

    executor._ray.close()  # Ray Data needs the CPUs
    rows = [{"key": 1, "text": "Prices rose. Supply fell."}, {"key": 2, "text": " "}]
    dataset = ray.data.from_items(rows, override_num_blocks=1)
    found = dataset.map_batches(rayem.load(annotator="rules")).take_all()
    assert [(row["key"], row["spans"], row["rejected"]) for row in found] == [
        (1, [[0, 2]], None),
        (2, None, "the document is empty."),
    ]


def test_resources_that_cannot_come_are_refused(executor, tmp_path):
    with pytest.raises(
        RayemError, match="--trainer-device cuda needs 1 GPU, but this machine has 0"
    ):
        rayem.train(
            write_documents(tmp_path / "in", 3),
            tmp_path / "run",
            recipe="paper",
            settings=TINY,
            trainer_device="cuda",
        )
