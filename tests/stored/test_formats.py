"""What any release stored opens whole, and its jobs continue with the command that began them."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load

import rayem
from rayem.core.table import to_batch
from rayem.core.tree import OPTIONAL_FIELDS
from rayem.storage.location import find, locate
from rayem.storage.run import Run
from tests.servers import ROOT
from tests.stored.make import run_night, upload

FIXTURES = sorted(path.stem for path in Path(__file__).parent.glob("articles-*.txz"))
ARTICLES, IN_ARCHIVE = 39, 36
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=FIXTURES)
def root(request, store):
    return upload(request.param)


@pytest.fixture(scope="module")
def commands(root):
    found = locate(f"{root}/commands.json").read_json()
    if root.endswith("1"):  # The prior was then the default.
        found["stopped"]["trees"]["arguments"]["baseline"] = "prior"
    return found


@pytest.fixture
def resume(root, commands, caplog):
    """Runs a stopped job's command again. Returns its output, and that of an undisturbed run."""

    def run(name):
        out, command = f"{root}/stopped-{name}", commands["stopped"][name]
        records = list(find(f"{out}/_done"))
        with caplog.at_level(logging.INFO, "rayem"):
            getattr(rayem, command["job"])(out=out, workers=0, **command["arguments"])
        assert f"Continuing {out}" in caplog.text
        assert locate(f"{out}/_SUCCESS").exists()
        assert set(records) <= set(find(f"{out}/_done")), "a finished shard was done again"
        return out, f"{root}/finished-{name}"

    return run


def trees(where):
    """Without the fields that earlier formats lack."""
    return [replace(tree, **dict.fromkeys(OPTIONAL_FIELDS)) for tree in rayem.read_trees(where)]


def body(tree):
    return tree.edus[tree.paragraphs[1] :]


def texts(where):
    """What holds even if a later release cuts raw text into other EDUs."""
    return [
        (t.id, t.source, "".join(e.text for e in t.edus).replace(" ", "")) for t in trees(where)
    ]


@pytest.mark.parametrize("corpus", ["syntax", "no-syntax"])
def test_each_stored_model_gives_its_stored_trees(root, commands, corpus, tmp_path, monkeypatch):
    """Those are over the corpus's stored EDUs, which a model would now cut anew."""
    monkeypatch.setattr("rayem.pipeline.parsing.batch_for", lambda _, table: to_batch(table))
    for run in commands["runs"]:
        stored = trees(f"{root}/{run}-{corpus}")
        assert len(stored) == ARTICLES
        rayem.parse(f"{root}/{corpus}", tmp_path / run, model=f"{root}/{run}", workers=0)
        assert trees(tmp_path / run) == stored, run


@pytest.mark.parametrize("root", FIXTURES[:2], indirect=True)
def test_a_stored_segmenter_cuts_raw_text_as_it_did(root, tmp_path):
    stored = trees(f"{root}/parser-free-articles.jsonl")
    assert [t.edus for t in stored] != [t.edus for t in trees(f"{root}/parser-free-no-syntax")]
    rayem.parse(f"{root}/articles.jsonl", tmp_path / "out", model=f"{root}/parser-free", workers=0)
    pairs = list(zip(trees(tmp_path / "out"), stored, strict=True))
    # A speech tag after a quotation now always starts an EDU, and format 1 cut inside three names.
    names = {"cup-upset", "opera-debut", "novel-prize"} if root[-1] == "1" else set()
    mended = {"ferry-strike", *names}
    assert {ours.id for ours, theirs in pairs if body(ours) != body(theirs)} == mended
    # Format 1 also cut headlines, and did not keep one long quotation together.
    mended |= {"bus-fares", "heat-plan", "marks-0"} if root[-1] == "1" else set()
    assert {ours.id for ours, theirs in pairs if ours != theirs} == mended


@pytest.mark.parametrize(
    "root, name",
    [("articles-2", "run"), ("articles-3", "run"), ("articles-3", "gold-run")],
    indirect=["root"],
)
def test_a_stopped_run_continues_to_the_same_weights(root, name, resume, caplog):
    ours, theirs = (load(Run(locate(run)).checkpoints()[-1].read()) for run in resume(name))
    assert "from epoch 2, step 2" in caplog.text
    assert ours["steps"] == theirs["steps"]
    # Another kind of CPU rounds otherwise.
    np.testing.assert_allclose(ours["weights"], theirs["weights"], atol=1e-4)


def test_a_stopped_parse_of_large_files_continues(resume):
    out, undisturbed = resume("trees")
    assert len(texts(out)) == IN_ARCHIVE + 1
    assert texts(out) == texts(undisturbed)


def test_a_stopped_parse_to_a_file_for_each_document_continues(resume):
    out, undisturbed = resume("rs3")
    assert len(trees(out)) == ARTICLES
    assert [(t.id, t.spans) for t in trees(out)] == [(t.id, t.spans) for t in trees(undisturbed)]


def test_a_stopped_prepare_continues_and_still_drops_repeats(resume, tmp_path):
    for name, corpus in zip(("ours", "theirs"), resume("corpus"), strict=True):
        rayem.parse(corpus, tmp_path / name, baseline="RB_RB_RB", workers=0)
    assert len(texts(tmp_path / "ours")) == IN_ARCHIVE
    assert texts(tmp_path / "ours") == texts(tmp_path / "theirs")


@pytest.mark.parametrize("name", ["corpus", "trees", "rs3"])
def test_a_finished_job_is_not_done_again(root, commands, name, caplog):
    command = commands["stopped"][name]
    job = getattr(rayem, command["job"])
    with caplog.at_level(logging.INFO, "rayem"):
        job(out=f"{root}/finished-{name}", workers=0, **command["arguments"])
    assert "is up to date" in caplog.text


def test_a_lost_part_of_a_large_file_is_made_again(root, commands):
    out = f"{root}/finished-trees"
    before = texts(out)
    locate(f"{out}/trees-000001-000001.jsonl").delete()
    rayem.parse(out=out, workers=0, **commands["stopped"]["trees"]["arguments"])
    assert texts(out) == before


@pytest.mark.parametrize("root", FIXTURES[2:], indirect=True)
def test_a_nightly_parse_and_extract_grow(root, commands):
    def parts():
        return {e.uri: locate(e.uri).read() for e in find(f"{root}/nightly/relations/part-*")}

    before, lines = parts(), (ROOT / "rayem/sample/train.jsonl").read_text().splitlines()
    rows = list(map(json.loads, lines[:6]))
    run_night(root, 3, rows[4:], commands["nightly"])
    for name in ("trees", "table"):
        assert [t.id for t in trees(f"{root}/nightly/{name}")] == [row["id"] for row in rows]
    after = parts()
    assert before and before.items() < after.items()
    found = {json.loads(line)["id"] for part in after.values() for line in part.splitlines()}
    assert found == {row["id"] for row in rows}
