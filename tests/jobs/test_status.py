import json

import pytest

import rayem
from rayem.jobs.status import describe, status


@pytest.fixture
def out(tmp_path):
    rows = [json.dumps({"text": text}) for text in ("Rain fell.", " ", "", "Roads shut.", "\n")]
    (tmp_path / "in.jsonl").write_text("\n".join([*rows, '{"a', '{"bcd\x1b', ""]))
    options = {"annotator": "rules", "workers": 0, "max_rejected": 1}
    rayem.parse(tmp_path / "in.jsonl", tmp_path / "out", baseline="prior", **options)
    return tmp_path / "out"


def edit(out, **changes):
    manifest = json.loads((out / "_manifest.json").read_text())
    del manifest["seconds"]
    (out / "_manifest.json").write_text(json.dumps(manifest | changes))
    (out / "_SUCCESS").unlink()


def test_rejections_are_counted_by_cause(out):
    found = status(out)
    assert sum(cause["count"] for cause in found["rejections"]) == found["rejected"] == 5
    first = found["rejections"][0]
    assert first["count"] == 3 and "empty" in first["reason"] and first["source"].endswith(":2")
    assert f"3  {first['reason']}" in describe(found) and "left" not in describe(found)


def test_an_unfinished_job_has_its_time_left_and_its_rejections_so_far(out):
    finished = status(out)
    progress = {"edus": 6000, "edus_per_second": 10, "shards_done": 2, "shards": 5, "rejected": 5}
    edit(out, finished=False, progress=progress)
    (out / "_rejected.jsonl").unlink()
    found = status(out)
    assert (found["state"], found["rejections"]) == ("stopped", finished["rejections"])
    assert "time left       15 min" in describe(found)


def test_a_run_has_the_time_of_its_epochs(out):
    history = [{"edus": 100, "seconds": seconds} for seconds in (10, 20)]
    edit(out, kind="run", finished=False, progress={}, history=history, epochs=5)
    assert status(out).items() >= {"seconds": 30, "seconds_left": 60, "rejected": 0}.items()


def test_a_job_records_when_it_started_and_how_long_it_has_worked(out):
    assert 0 < status(out)["seconds"] < 420
    edit(out, started="2020-01-01T00:00:00+00:00", seconds=3600)
    options = {"annotator": "rules", "workers": 0, "max_rejected": 1}
    rayem.parse(out.parent / "in.jsonl", out, baseline="prior", **options)
    found = status(out)
    assert found["started"] == "2020-01-01T00:00:00+00:00" < found["updated"]
    assert found["seconds"] > 3600
