import os
from functools import partial

import pyarrow.parquet as pq
import pytest

import rayem
from rayem.core.errors import RayemError, UsageError
from rayem.jobs.bulk import bundles
from rayem.jobs.bulk.worker import ShardJob
from rayem.jobs.status import status
from tests import synthetic
from tests.archives import articles, news
from tests.tiny_jobs import count, rejected, trees, write_documents

prepare = partial(rayem.prepare, workers=0, shard_mb=0.002)
parse = partial(rayem.parse, workers=0, shard_mb=0.002)


@pytest.fixture
def paths(tmp_path):
    return write_documents(tmp_path / "in", 20), tmp_path / "out"


@pytest.fixture
def worked(monkeypatch):
    """The names of the files that shards have read."""
    names, run = [], ShardJob.run

    def spy(job, shard, choice):
        names.extend(given.file.name for given in shard.inputs)
        return run(job, shard, choice)

    monkeypatch.setattr(ShardJob, "run", spy)
    return names


def test_a_corpus_parses_like_its_files(paths, tmp_path):
    files, out = paths
    assert prepare(files, tmp_path / "corpus")["documents"] == 20
    parse(tmp_path / "corpus", out)
    parse(files, tmp_path / "direct", shard_mb=1)
    assert count(out, "_done") > 1
    assert trees(out) == trees(tmp_path / "direct")
    assert all(len(tree["spans"]) == len(tree["edus"]) - 1 for tree in trees(out))
    assert status(out).items() >= {"state": "finished", "documents": 20, "rejected": 0}.items()


def test_a_corpus_of_small_shards_is_taken_in_larger_ones(paths, tmp_path):
    files, out = paths
    assert prepare(files, tmp_path / "small")["documents"] == 20
    assert prepare(tmp_path / "small", tmp_path / "large", shard_mb=1)["documents"] == 20
    parse(files, out)
    for corpus in ("small", "large"):
        parse(tmp_path / corpus, tmp_path / f"{corpus}-trees", shard_mb=1)
        assert count(tmp_path / f"{corpus}-trees", "_done") == 1
        assert trees(tmp_path / f"{corpus}-trees") == trees(out)


def test_new_files_cost_only_their_own_work(paths, worked, caplog):
    files, out = paths
    parse(files, out)
    before = trees(out)
    write_documents(files, 2, first=100)
    os.utime(files / "d3.conllu", (1, 1))  # touched, and not changed
    worked.clear()
    with caplog.at_level("INFO", "rayem"):
        assert parse(files, out)["documents"] == 22
    assert worked == ["d100.conllu", "d101.conllu"]
    assert trees(out)[:20] == before
    assert "Continuing" in caplog.text


def test_changes_are_refused_by_name_until_overwrite(paths, tmp_path):
    files, out = paths
    parse(files, out, baseline="prior")
    with pytest.raises(RayemError, match="model was prior, and is now X_X_LB"):
        parse(files, out, baseline="X_X_LB")
    with pytest.raises(RayemError, match="which is not named"):
        parse(write_documents(tmp_path / "other", 1), out, baseline="prior")
    with pytest.raises(RayemError, match="another job's output"):
        prepare(files, out)
    changed = files / "d3.conllu"
    changed.write_text(changed.read_text().replace("\tw", "\tv"))
    with pytest.raises(RayemError, match=r"d3\.conllu has changed"):
        parse(files, out, baseline="prior")
    (files / "d4.conllu").unlink()
    parse(files, out, overwrite=True, shard_mb=1)
    assert len(trees(out)) == 19


def test_a_users_own_folder_is_never_overwritten(paths, tmp_path):
    files, out = paths
    with pytest.raises(RayemError, match="did not write"):
        parse(files, write_documents(out, 1), overwrite=True)
    with pytest.raises(UsageError, match="inside --out"):
        parse(files, tmp_path, overwrite=True)
    for _ in range(2):
        assert parse(files, files / "trees")["documents"] == 20


def test_a_damaged_shard_is_detected_and_made_again(tmp_path, worked):
    corpus, file = tmp_path / "corpus", articles(tmp_path / "a.jsonl", news(range(200)))
    prepare(file, corpus, annotator="rules")
    shard = sorted(corpus.glob("*.parquet"))[1]
    sound = shard.read_bytes()
    shard.write_bytes(sound[:100] + b"?" + sound[101:])
    with pytest.raises(RayemError, match=f"{shard.name} is damaged"):
        parse(corpus, tmp_path / "out")
    worked.clear()
    prepare(file, corpus, annotator="rules")
    assert (shard.read_bytes(), len(worked)) == (sound, 1)


def test_bad_documents_are_listed_and_no_good_one_is_lost(paths):
    files, out = paths
    good = synthetic.conllu(synthetic.document(3, 50))
    (files / "broken.conllu").write_text(good.replace("\t_\t", " ", 1) + good.replace("d50", "d1"))
    cycle = "1\ta\t_\tX\tX\t_\t2\tdep\t_\tSeg=B-seg\n2\tb\t_\tX\tX\t_\t1\tdep\t_\t_\n"
    (files / "cycle.conllu").write_text(cycle)
    (files / "empty.conllu").write_text("")
    with pytest.raises(RayemError, match="3 of 24 documents were rejected"):
        parse(files, out)
    assert [row["id"] for row in rejected(out)] == ["d50", "cycle", "empty"]
    assert len(trees(out)) == 21
    assert len({tree["source"] for tree in trees(out) if tree["id"] == "d1"}) == 2
    assert status(out)["state"] == "too many rejected"
    parse(files, out, max_rejected=0.2)
    assert (out / "_SUCCESS").exists()
    with pytest.raises(RayemError, match="Two documents have the id 'd1'"):
        parse(files, out, format="dis", overwrite=True)


def test_an_empty_input_is_an_error_that_writes_nothing(tmp_path):
    (tmp_path / "in").mkdir()
    with pytest.raises(RayemError, match="no such file, or no file in such a folder"):
        parse(tmp_path / "in", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_large_file_is_split_into_many_shards_whose_bundles_go_with_them(tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "MOST_RECORDS", 50)
    file, out = articles(tmp_path / "a.jsonl.gz", news(range(120))), tmp_path / "out"
    options = {"annotator": "rules", "baseline": "RB_RB_RB"}
    for _ in range(2):
        assert parse(file, out, shard_mb=0.00001, **options)["documents"] == 120
        assert len(list(out.glob("_done/_bundle-*"))) == 2
    assert [tree["id"] for tree in trees(out)] == list(map(str, range(120)))
    assert (count(out, "_done"), count(out, "_parts")) == (120, 0)
    parse(file, out, shard_mb=1, overwrite=True, **options)
    assert len(list(out.glob("_done/*"))) == 1


def test_every_document_is_a_tree_or_rejected_or_skipped(tmp_path):
    rows = [*news(range(300)), *news(range(100)), {"text": None, "odd": 1}]
    files, out = articles(tmp_path / "in/a.jsonl", rows).parent, tmp_path / "out"
    options = {"annotator": "rules", "dedupe": True, "where": "odd=1", "keep_columns": "odd"}
    found = parse(files, out, **options)
    assert (found["documents"], found["rejected"], found["skipped"]) == (150, 1, 250)
    articles(files / "b.jsonl", news(range(298, 304)))
    parse(files, out, **options)
    assert [(t["id"], t["odd"]) for t in trees(out)] == [(str(k), 1) for k in range(1, 304, 2)]


def test_a_sample_is_seeded_and_stands_when_files_are_added(tmp_path):
    files = articles(tmp_path / "in/a.jsonl", news(range(300))).parent

    def sample(out, **options):
        parse(files, tmp_path / out, annotator="rules", sample=40, **options)
        return [tree["id"] for tree in trees(tmp_path / out)]

    first = sample("a")
    assert len(first) == 40
    assert sample("b", shard_mb=1) == first != sample("c", sample_seed=1)
    articles(files / "b.jsonl", news(range(300, 600)))
    grown = sample("a")
    assert grown[:40] == first
    assert 55 < len(grown) < 105


def test_own_edus_are_found_by_id_or_beside_the_text(tmp_path):
    for name, text in {
        "in/a.out": "Prices rose in May.",
        "in/b.out": "No EDUs here.",
        "edus/a.out.edus": "Prices\nrose in May.\n",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    parse(
        tmp_path / "in", tmp_path / "x", annotator="rules", edus=tmp_path / "edus", max_rejected=1
    )
    assert [row["id"] for row in rejected(tmp_path / "x")] == ["b"]
    (tmp_path / "edus/a.out.edus").rename(tmp_path / "in/a.out.edus")
    assert parse(tmp_path / "in", tmp_path / "y", annotator="rules")["documents"] == 2
    for out in "xy":
        assert [edu["text"] for edu in trees(tmp_path / out)[0]["edus"]] == [
            "Prices",
            "rose in May.",
        ]


def test_parquet_can_leave_the_text_out(tmp_path):
    file, out = articles(tmp_path / "a.jsonl", news([7])), tmp_path / "out"
    parse(file, out, annotator="rules", format="parquet", text=False)
    [row] = pq.read_table(out).to_pylist()
    assert [(e["text"], e["start"], e["end"]) for e in row["edus"]] == [
        (None, 0, 14),
        (None, 15, 27),
    ]


def test_an_id_cannot_write_outside_the_output(tmp_path):
    rows = [{"id": id, "text": "Prices rose."} for id in ("../x", "_SUCCESS", "y" * 2000)]
    file, out = articles(tmp_path / "in/a.jsonl", rows), tmp_path / "out"
    assert parse(file, out, annotator="rules", format="rs3", max_rejected=1)["rejected"] == 1
    assert {tree.id for tree in rayem.read_trees(out)} == {"../x", "_SUCCESS"}
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]


def test_a_dry_run_is_not_misled_by_a_file_that_opens_with_its_shortest_documents(tmp_path):
    rows = ({"text": "The mill closed. " * (1 + k // 50)} for k in range(1000))
    found = parse(articles(tmp_path / "a.jsonl", rows), tmp_path / "out", dry_run=True)
    assert (found["documents"], found["edus"]) == (1000, pytest.approx(10_500, 0.02))


def test_a_dry_run_estimates_and_writes_nothing(tmp_path):
    file = articles(tmp_path / "a.jsonl", news(range(3000)))
    found = parse(file, tmp_path / "out", annotator="rules", dry_run=True)
    assert (found["documents"], found["timed_documents"]) == (3000, 250)
    assert found["edus"] == pytest.approx(6000, 0.01)
    assert found["cpu_hours"] > 0
    assert not (tmp_path / "out").exists()
