"""--overwrite removes only what its job wrote, and only when the new job can start."""

import itertools
import json
from functools import partial
from unittest.mock import patch

import pytest

import rayem
from rayem import RayemError
from rayem.storage.local import LocalLocation
from tests.archives import articles, ids, killed_after, news, parse, snapshot
from tests.tiny_jobs import TINY, write_documents

NOTES = ["notes.txt", "mine/trees-000000.jsonl", "gold.rs3", "_done/notes.txt", "trees-old.jsonl"]


@pytest.fixture
def paths(tmp_path):
    return articles(tmp_path / "in/a.jsonl", news(range(6))).parent, tmp_path / "out"


@pytest.fixture
def job_paths(job, tmp_path):
    return job.write(tmp_path / "in/a.jsonl", news(range(6))).parent, tmp_path / "out"


def add_notes(folder, names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("mine")


def refused(folder, match, job):
    before = snapshot(folder)
    with pytest.raises(RayemError, match=match):
        job()
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    "manifest",
    [
        {"files": []},
        {"format": "parquet", "kind": "trees"},
        {"format": 1, "kind": "dataset", "settings": {}},
        {"format": 1, "kind": "corpus"},
        {"format": 99, "kind": "trees", "settings": {}},
    ],
)
def test_another_tools_folder_is_left_alone(job, job_paths, manifest):
    files, out = job_paths
    add_notes(out, ["trees-000000.jsonl"])
    (out / "_manifest.json").write_text(json.dumps(manifest))
    refused(out, "rayem|no output of|another command", lambda: job.run(files, out, overwrite=True))


def test_a_file_that_is_named_like_a_result_is_never_removed(job, job_paths):
    files, out = job_paths
    job.run(files, out)
    [result] = out.glob(f"{job.prefix}-*")
    own = [f"{result.stem}.{suffix}" for suffix in ("xlsx", "csv", "coded.jsonl")]
    add_notes(out, own)
    job.run(files, out, format="parquet", overwrite=True)
    assert ([(out / name).read_text() for name in own], result.exists()) == (["mine"] * 3, False)
    add_notes(out, [f"{job.prefix}-000007.parquet"])
    refused(out, "did not write", lambda: job.run(files, out, overwrite=True))


def test_a_job_that_can_have_no_result_removes_nothing(job, job_paths):
    files, out = job_paths
    job.run(files, out)
    (files / "a.jsonl").write_text('{"title": "Nothing here"}\n')
    refused(out, "left as it is", lambda: job.run(files, out, overwrite=True))
    refused(out, "inside --out", lambda: job.run(out, out, overwrite=True))


def test_starting_over_may_be_killed_at_any_write(job, job_paths):
    files, out = job_paths
    for writes in itertools.count(1, 2):
        job.run(files, out, shard_mb=0.0001, overwrite=True)
        with killed_after(writes) as killed:
            job.run(files, out, format="parquet", overwrite=True)
        job.run(files, out, format="parquet", overwrite=True)
        assert (job.ids(out), list(out.glob("*-*.jsonl"))) == (list(range(6)), []), writes
        if not killed:
            break
    assert writes > 10


@pytest.mark.parametrize("format", ["jsonl", "rs3"])
def test_the_users_own_files_stay_and_the_old_results_go(paths, tmp_path, format):
    files, out = paths
    parse(files, out, format=format, shard_mb=0.0001)
    add_notes(out, NOTES)
    add_notes(tmp_path / "elsewhere", ["thesis.txt"])
    (out / "linked").symlink_to(tmp_path / "elsewhere")
    parse(files, out, format="parquet", overwrite=True)
    assert [(out / name).read_text() for name in NOTES] == ["mine"] * len(NOTES)
    assert (tmp_path / "elsewhere/thesis.txt").exists()
    assert [path.name for path in out.glob(f"*0.{format}")] == []


def test_nothing_is_removed_through_a_link(job, job_paths, tmp_path):
    files, out = job_paths
    job.run(files, out)
    (out / "_done").rename(tmp_path / "moved")
    (out / "_done").symlink_to(tmp_path / "moved")
    refused(tmp_path, "_done is a link", lambda: job.run(files, out, overwrite=True))


@pytest.mark.parametrize("way", ["file", "folder", "output", "edus"])
def test_an_output_that_holds_the_input_is_refused(paths, tmp_path, way):
    files, out = paths
    parse(files, out)
    options = {}
    if way == "file":
        (files / "b.jsonl").symlink_to(out / "trees-000000.jsonl")
    elif way == "folder":
        (files := tmp_path / "alias").symlink_to(out)
    elif way == "output":
        files, out = out, tmp_path / "alias"
        out.symlink_to(files)
    else:
        options = {"edus": out}
    refused(tmp_path, "inside --out", lambda: parse(files, out, overwrite=True, **options))


@pytest.mark.parametrize("model", ["absent", pytest.param("damaged", marks=pytest.mark.slow)])
def test_an_annotator_that_does_not_load_costs_nothing(paths, tmp_path, model):
    files, out = paths
    parse(files, out)
    add_notes(tmp_path / "damaged", ["config.cfg"])
    options = {"annotator": "spacy", "annotator_model": str(tmp_path / model), "overwrite": True}
    refused(out, "spaCy", lambda: parse(files, out, **options))


def test_a_kill_while_writing_or_removing_leaves_no_old_tree(paths):
    files, out = paths
    write, delete = LocalLocation.write, LocalLocation.delete

    def dying(method):
        def call(file, *data):
            if file.uri.endswith("/4.rs3"):
                raise KeyboardInterrupt
            method(file, *data)

        return pytest.raises(KeyboardInterrupt), patch.object(LocalLocation, method.__name__, call)

    killed, hook = dying(write)
    with killed, hook:
        parse(files, out, format="rs3")
    parse(files, out, format="dis", overwrite=True)
    assert list(out.glob("*.rs3")) == []
    parse(files, out, format="rs3", overwrite=True)
    add_notes(out, ["notes.txt"])
    killed, hook = dying(delete)
    with killed, hook:
        parse(files, out, overwrite=True)
    parse(files, out)
    assert (ids(out), (out / "notes.txt").exists()) == (list(range(6)), True)


@pytest.mark.slow
def test_a_run_is_replaced_with_the_same_care(tmp_path):
    files, run = write_documents(tmp_path / "in", 4), tmp_path / "run"

    def train(epochs=1, **options):
        settings = TINY | {"epochs": epochs}
        return rayem.train(files, run, recipe="paper", settings=settings, workers=0, **options)

    train(2)
    rayem.parse(files, run / "parsed", model=run, workers=0)
    add_notes(run, ["model/README.md", "checkpoints/best.safetensors.bak", "trees/notes.txt"])
    own = {
        path for path, data in snapshot(run).items() if data == b"mine" or "parsed" in path.parts
    }
    for model in (run, run / "model"):
        job = partial(rayem.parse, files, run, model=model, workers=0, overwrite=True)
        refused(run, "inside --out", job)

    parse(articles(tmp_path / "a.jsonl", news([1])), run, overwrite=True)
    new = {"_manifest.json", "_SUCCESS", "_rejected.jsonl", "_plan", "_done", "trees-000000.jsonl"}
    left = {path for path in snapshot(run) if path.relative_to(run).parts[0] not in new | {".lock"}}
    assert left == own
