"""The real driver on a simulated cluster and bucket. Time is simulated too, so all is counted."""

import pytest

from rayem.jobs.bulk import bundles, grouping
from rayem.options import OutputOptions
from rayem.storage.location import locate
from tests.simulation.archive import ARTICLE, OUT, Archive
from tests.simulation.clock import Clock

SIZE, SHARDS, WORKERS = 4_000_000, 300, 6
DOCUMENTS = SIZE // ARTICLE  # in a shard


@pytest.fixture(params=[1, 100], ids=["small files", "large files"])
def archive(request, monkeypatch):
    monkeypatch.setattr(bundles, "MOST_RECORDS", 50)
    monkeypatch.setattr(grouping, "MANY_SHARDS", 50)
    made = Archive(Clock(), SIZE)
    made.add(SHARDS // request.param, request.param)
    return made


def stored(archive, below=""):
    with archive.bucket.serving():
        return [entry.name for entry in locate(f"{OUT}/{below}").walk()]


def test_no_worker_waits_for_a_straggler_and_a_lost_one_costs_one_shard(archive, caplog):
    archive.lost_shards = 0.02
    summary, cluster = archive.parse(WORKERS)
    assert (summary.documents, len(archive.worked)) == (SHARDS * DOCUMENTS, SHARDS)
    assert 0 < archive.worked.total() - SHARDS <= cluster.lost
    assert "to blame" not in caplog.text
    assert stored(archive, "_parts") == []
    assert cluster.needs["memory"] == 940e6  # since the shards have grown
    idle = 1 - cluster.busy / WORKERS / (archive.clock.monotonic() - cluster.first_request)
    assert idle < 0.17  # A lost core is away for five shards' time, which makes 0.1.


def test_a_stopped_job_goes_on_without_asking_for_each_record(archive):
    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        archive.parse(WORKERS, lambda cluster: archive.clock.at(500, stop))
    assert 200 < len(archive.worked) < SHARDS
    archive.bucket.requests.clear()
    summary, _ = archive.parse(WORKERS)
    assert (summary.documents, archive.worked.total()) == (SHARDS * DOCUMENTS, SHARDS)
    assert archive.bucket.requests["get"] < bundles.MOST_RECORDS + WORKERS + 40


def test_a_bundle_never_stands_for_a_record_or_a_result_that_has_changed(archive):
    archive.parse(WORKERS)
    names = stored(archive)
    first, second, third = sorted(archive.worked)[:3]
    with archive.bucket.serving():
        (locate(OUT) / f"_done/{first}.json").delete()
        (locate(OUT) / f"_done/{second}.json").write(b"{")
        (locate(OUT) / f"trees-{third}.parquet").write(b"damaged")
        (locate(OUT) / max(name for name in names if "_bundle-" in name)).write(b"damaged")
    archive.worked.clear()
    assert archive.parse(WORKERS)[0].documents == SHARDS * DOCUMENTS
    assert sorted(archive.worked.elements()) == [first, second, third]


@pytest.mark.parametrize(
    "given, text, size",
    [(None, 5e9, 0.5), (None, 6e9, 1), (None, 1e12, 4), (0.5, 1e12, 0.5), (16, 1e3, 16)],
)
def test_the_default_shard_grows_with_a_very_large_input(given, text, size):
    assert grouping.shard_size(OutputOptions(shard_mb=given), text) == size * 1e6
