"""The executor and its pool over simulated actors, with no Ray running."""

import time
from itertools import count, takewhile
from unittest.mock import patch

import pytest

from rayem.jobs.executor import LostError
from tests.faults import simulated_executor

pytestmark = pytest.mark.slow  # importing Ray takes seconds


def test_a_thousand_simulated_workers_each_take_a_share():
    calls = [(k,) for k in range(5000)]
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


def test_workers_get_the_stores_settings_and_no_keys(monkeypatch):
    monkeypatch.setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    passed = simulated_executor(1, 0)._environment
    assert passed["AWS_REQUEST_CHECKSUM_CALCULATION"] == "when_required"
    assert "AWS_SECRET_ACCESS_KEY" not in passed
