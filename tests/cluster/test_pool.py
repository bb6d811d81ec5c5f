"""The executor and its pool on a simulated cluster, with no Ray running."""

from itertools import count, islice

import pytest

from rayem.jobs.executor import Job, LostError, Shared
from tests.simulation.clock import Clock
from tests.simulation.cluster import START, Cluster

JOB = Shared(Job)


@pytest.fixture
def cluster():
    """It has no worker's node yet, and can get three of four cores each."""
    with Cluster(Clock(), 12).running() as running:
        running.reported_cores = 0
        yield running


@pytest.fixture
def wait(cluster):
    """A method that takes so many seconds, and returns the number of its worker."""
    return lambda job, seconds=1: cluster.clock.sleep(seconds) or cluster.at_work.number


def started(cluster, workers=None, **options):
    executor = cluster.executor(workers, **options)
    executor.expect(small=False)
    return executor


def test_a_silent_worker_is_noticed_while_the_others_keep_answering(cluster, wait):
    calls = ((0.1 if k else 600,) for k in count())
    done = started(cluster, (3, 3), timeout=10).map(JOB, wait, calls, 1)
    assert next(call for call, result in done if isinstance(result, LostError)) == (600,)
    assert cluster.clock.monotonic() < START + 11


def test_a_worker_is_not_blamed_for_a_slow_driver(cluster, wait):
    for _, result in started(cluster, (2, 2), timeout=3).map(JOB, wait, [(1,), (2,)] * 2, 1):
        assert not isinstance(result, LostError)
        cluster.clock.wait(lambda: False, 4)


def test_workers_get_the_settings_of_the_store_and_the_hub_and_no_keys(cluster, monkeypatch):
    settings = {"AWS_REQUEST_CHECKSUM_CALCULATION": "when_required", "HF_HUB_OFFLINE": "1"}
    settings["HF_ENDPOINT"] = "http://127.0.0.1:9"
    keys = dict.fromkeys(["AWS_SECRET_ACCESS_KEY", "HF_TOKEN"], "secret")
    for name, value in (settings | keys).items():
        monkeypatch.setenv(name, value)
    passed = cluster.executor()._environment
    assert settings.items() <= passed.items()
    assert "secret" not in passed.values()


@pytest.mark.parametrize(
    "workers, shards, asked_for",
    [(None, 1, 1), (None, 7, 7), (None, 300, 300), (None, 1100, 1000), ((1, 5), 300, 5)],
)
def test_a_job_asks_for_as_many_workers_as_it_has_work_for(
    cluster, wait, workers, shards, asked_for
):
    executor = started(cluster, workers)
    assert len(list(executor.map(JOB, wait, [()] * shards))) == shards
    assert cluster.asked_for == asked_for
    executor.close()
    assert not cluster.alive


def test_without_an_autoscaler_a_job_takes_the_nodes_that_there_are_and_those_that_join(
    cluster, wait
):
    cluster.autoscaler, cluster.reported_cores = False, 2
    done = started(cluster).map(JOB, wait, [()] * 200)
    assert len({worker for _, worker in islice(done, 20)}) == cluster.asked_for == 2
    cluster.reported_cores = 6
    assert len({worker for _, worker in done}) == cluster.asked_for == 6


def test_workers_are_given_back_while_the_last_shard_is_at_work(cluster, wait):
    done = started(cluster).map(JOB, wait, [*[()] * 40, (600,)], attempts=1)
    assert len(list(islice(done, 40))) == 40
    assert len(cluster.alive) == 41
    assert next(done) == ((600,), *cluster.alive)


def test_after_a_wide_e_step_the_updates_keep_few_workers_on_one_node(cluster, wait):
    executor = started(cluster)
    list(executor.map(JOB, wait, [()] * 100))
    ended = cluster.clock.monotonic()

    def start_update():
        executor.reserve(4)
        return [executor.submit(JOB, wait, (), k / 4) for k in range(4)]

    previous = start_update()
    while (seconds := cluster.clock.monotonic() - ended) < 240:
        current = start_update()  # As in training, it is sent before the last one has ended.
        workers = {executor.get(handle) for handle in previous}
        previous = current
        assert len(cluster.alive) == 100 or seconds > 45
    assert workers == set(cluster.alive)
    assert len(workers) == 4
    assert len({member.address for member in executor._pool.ready}) == 1


def test_reserved_workers_stay_asked_for_while_the_first_one_takes_minutes(cluster, wait):
    executor = started(cluster)
    executor.reserve(30)
    executor.get(executor.submit(JOB, wait, (200,)))
    assert len(cluster.alive) == cluster.asked_for == 30
    assert executor.reserve(30) == 12
