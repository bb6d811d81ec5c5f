import json
import time

import pytest

import rayem
from rayem.jobs.bulk.articles import ArticleJob
from rayem.jobs.estimate import Estimate
from tests.trees import SAMPLE

OPTIONS = {"annotator": "rules", "baseline": "prior"}


@pytest.mark.parametrize("format", ["jsonl", "parquet", "rs3"])
def test_the_size_is_that_of_the_real_output(tmp_path, format):
    (tmp_path / "in").mkdir()
    for row in map(json.loads, (SAMPLE / "dev.jsonl").read_text().splitlines()):
        (tmp_path / "in" / f"{row['id']}.txt").write_text(row["text"])
    job = tmp_path / "in", tmp_path / "out"
    found = rayem.parse(*job, format=format, dry_run=True, **OPTIONS)
    assert not job[1].exists()
    rayem.parse(*job, format=format, workers=0, **OPTIONS)
    real = sum(path.stat().st_size for path in job[1].glob(f"[!_]*.{format}"))
    assert found["output_bytes"] == pytest.approx(real, rel=0.1)


@pytest.mark.parametrize(
    ("asked", "shard_mb", "workers"), [("2:8", 0.0001, 8), (0, 0.0001, 1), (8, 0.5, 1)]
)
def test_the_time_is_shared_by_the_workers_that_get_a_shard(tmp_path, asked, shard_mb, workers):
    options = OPTIONS | {"workers": asked, "shard_mb": shard_mb}
    found = rayem.parse(SAMPLE / "dev.jsonl", tmp_path / "out", dry_run=True, **options)
    assert found["wall_hours"] == found["cpu_hours"] / workers
    assert f"with {workers} worker" in str(Estimate(**found))


def test_what_a_later_document_loads_once_is_not_counted_for_the_whole_input(tmp_path, monkeypatch):
    clock, waits, try_items = [0.0], [0.0, 3.0], ArticleJob.try_items

    def slowly(job, items):
        clock[0] += 0.1 * len(items) + (waits.pop(0) if waits else 0)
        return try_items(job, items)

    monkeypatch.setattr(ArticleJob, "try_items", slowly)
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    found = rayem.parse(SAMPLE / "dev.jsonl", tmp_path / "out", dry_run=True, **OPTIONS)
    assert 3600 * found["cpu_hours"] == pytest.approx(0.1 * found["documents"], rel=0.1)
