"""The executor and its pool over simulated actors, with no Ray running."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, takewhile
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from rayem.jobs.executor import LostError
from tests.faults import SimulatedActors, simulated_executor
from tests.servers import until

pytestmark = pytest.mark.slow  # importing Ray takes seconds


def test_a_thousand_simulated_workers_each_take_a_share():
    calls = [(k,) for k in range(2000)]
    done = list(simulated_executor(1000, 0.5).map(None, None, calls))
    assert sorted(call for call, _ in done) == calls
    assert len({worker for _, worker in done}) == 1000


def test_a_silent_worker_is_noticed_while_the_others_keep_answering():
    executor = simulated_executor(3, 0.001, timeout=0.5)
    end = time.monotonic() + 10
    calls = takewhile(lambda _: time.monotonic() < end, ((k or "stall",) for k in count()))
    with patch("ray.kill"):
        lost = (c for c, done in executor.map(None, None, calls, 1) if isinstance(done, LostError))
        assert next(lost) == ("stall",)
    assert time.monotonic() < end


def test_a_worker_is_not_blamed_for_a_slow_driver():
    for _, done in simulated_executor(2, 0.001, timeout=0.3).map(None, None, [(1,), (2,)] * 2, 1):
        assert not isinstance(done, LostError)
        time.sleep(0.4)


def test_workers_get_the_settings_of_the_store_and_the_hub_and_no_keys(monkeypatch):
    settings = {"AWS_REQUEST_CHECKSUM_CALCULATION": "when_required", "HF_HUB_OFFLINE": "1"}
    settings["HF_ENDPOINT"] = "http://127.0.0.1:9"
    keys = dict.fromkeys(["AWS_SECRET_ACCESS_KEY", "HF_TOKEN"], "secret")
    for name, value in (settings | keys).items():
        monkeypatch.setenv(name, value)
    passed = simulated_executor(1, 0)._environment
    assert settings.items() <= passed.items()
    assert "secret" not in passed.values()


@pytest.fixture
def elastic(monkeypatch):
    """A job on a cluster that has no worker's node yet, and can get three of four cores each."""
    from rayem.cluster import capacity, demand, executor

    cluster = SimpleNamespace(cores=0, autoscaler=True, actors=SimulatedActors(0.01, 12, 4))
    monkeypatch.setattr(capacity, "usable", lambda resource, memory: cluster.cores)
    monkeypatch.setattr(capacity, "_has_autoscaler", lambda: cluster.autoscaler)
    monkeypatch.setattr(capacity.Need, "shortfall", lambda need: None)
    monkeypatch.setattr(executor, "ADAPT_EVERY", 0)
    monkeypatch.setattr(executor, "POLL", 0.01)
    monkeypatch.setattr(demand, "time", SimpleNamespace(monotonic=lambda: cluster.now))
    monkeypatch.setattr("ray.kill", cluster.actors.kill)
    monkeypatch.setattr("ray.get", lambda handle, timeout: handle.future().result(timeout))

    def start(workers=None):
        started = executor.RayExecutor(workers, (0, 0), 60, embedded=False)
        started._pool._actor = cluster.actors
        started.expect(small=False)
        return started

    cluster.start, cluster.now = start, 0
    return cluster


@pytest.mark.parametrize(
    "workers, shards, asked_for",
    [(None, 1, 1), (None, 7, 7), (None, 300, 300), (None, 1100, 1000), ((1, 5), 300, 5)],
)
def test_a_job_asks_for_as_many_workers_as_it_has_work_for(elastic, workers, shards, asked_for):
    elastic.actors.seconds = 0
    executor = elastic.start(workers)
    assert len(list(executor.map(None, None, zip(range(shards))))) == shards
    assert elastic.actors.asked_for == asked_for
    executor.close()
    assert not elastic.actors.alive


def test_without_an_autoscaler_a_job_takes_the_nodes_that_there_are_and_those_that_join(elastic):
    elastic.autoscaler, elastic.cores = False, 2
    done = elastic.start().map(None, None, zip(range(200)))
    assert len({worker for _, worker in islice(done, 20)}) == elastic.actors.asked_for == 2
    elastic.cores = 6
    assert len({worker for _, worker in done}) == elastic.actors.asked_for == 6


def test_workers_are_given_back_while_the_last_shard_is_at_work(elastic):
    def later():
        elastic.now += 10
        return elastic.now

    executor, alive = elastic.start(), elastic.actors.alive
    done = executor.map(None, None, [*zip(range(40)), ("stall",)], attempts=1)
    assert len(list(islice(done, 40))) == 40
    assert len(alive) == 41
    with ThreadPoolExecutor() as threads:
        last = threads.submit(next, done)
        try:
            until(lambda: later() and len(alive) == 1, 10)
            assert not last.done()
        finally:
            elastic.actors.finish_all()
        assert last.result() == (("stall",), *alive)


def test_after_a_wide_e_step_the_updates_keep_few_workers_on_one_node(elastic):
    executor = elastic.start()
    list(executor.map(None, None, zip(range(100))))

    def start_update():
        executor.reserve(4)
        return [executor.submit(None, None, (), k / 4) for k in range(4)]

    previous = start_update()
    for elastic.now in (0, 30, 100, 170, 240):
        current = start_update()  # As in training, it is sent before the last one has ended.
        workers = {executor.get(handle) for handle in previous}
        previous = current
        assert len(elastic.actors.alive) == 100 or elastic.now > 60
    assert workers == elastic.actors.alive
    assert len(workers) == 4
    assert len({member.address for member in executor._pool.ready}) == 1


def test_reserved_workers_stay_asked_for_while_the_first_one_takes_minutes(elastic):
    executor = elastic.start()
    executor.reserve(30)
    for elastic.now in (100, 200):
        executor.get(executor.submit(None, None, ()))
    assert len(elastic.actors.alive) == elastic.actors.asked_for == 30
    until(lambda: executor.reserve(30) == 12, 10)
