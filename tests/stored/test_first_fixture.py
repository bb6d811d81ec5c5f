"""Format 1 on three made-up CoNLL-U documents: its runs take more epochs, and its corpus grows."""

import logging
from dataclasses import replace

import pytest

import rayem
from rayem.core.errors import UsageError
from rayem.core.tree import OPTIONAL_FIELDS
from rayem.jobs.status import status
from rayem.storage import output
from rayem.storage.location import locate
from rayem.training.recipes import RECIPES
from tests.stored.make import upload
from tests.tiny_jobs import write_documents

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def root(store):
    return upload("format-1")


@pytest.mark.parametrize("recipe", ["paper", "parser-free"])
def test_a_stored_model_gives_the_stored_trees_of_a_stored_corpus(root, recipe, tmp_path):
    stored = list(rayem.read_trees(f"{root}/{recipe}-trees"))
    assert [(tree.id, len(tree.edus)) for tree in stored] == [("d0", 2), ("d1", 9), ("d2", 4)]
    rayem.parse(f"{root}/corpus", tmp_path / "trees", model=f"{root}/{recipe}", workers=0)
    found = rayem.read_trees(tmp_path / "trees")
    assert [replace(tree, **dict.fromkeys(OPTIONAL_FIELDS)) for tree in found] == stored


def test_a_stored_run_of_a_retired_recipe_opens_but_trains_no_further(root):
    run = f"{root}/parser-free"
    assert status(run)["epochs_done"] == 1
    with pytest.raises(UsageError, match=r"cannot go on.*retired"):
        rayem.train(f"{root}/corpus", run, workers=0)


def test_a_stored_run_goes_on(root, caplog):
    run = f"{root}/paper"
    settings = output.read_manifest(locate(run))["settings"]
    settings = {k: v for k, v in settings.items() if k in RECIPES["paper"].keys} | {"epochs": 2}
    [first] = status(run)["history"]
    with caplog.at_level(logging.INFO, "rayem"):
        more = rayem.train(f"{root}/corpus", run, recipe="paper", settings=settings, workers=0)
    assert "from epoch 2, step 0" in caplog.text
    assert more["epochs"][0] == first
    assert len(more["epochs"]) == 2


def test_a_stored_corpus_grows(root, caplog):
    files = write_documents(f"{root}/in", 1, first=3)
    with caplog.at_level(logging.INFO, "rayem"):
        assert rayem.prepare(files, f"{root}/corpus", workers=0)["documents"] == 4
    assert "1 finished shard, 1 new file" in caplog.text
