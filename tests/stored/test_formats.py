"""What any release stored opens whole, and its jobs go on."""

import logging
import tarfile
from pathlib import Path

import pytest

import rayem
from rayem.jobs.status import status
from rayem.models.paper import files
from rayem.storage import output
from rayem.storage.location import locate
from tests.stored.make import RECIPES
from tests.tiny_jobs import write_documents


@pytest.fixture(scope="module", params=range(1, max(output.FORMAT, files.FORMAT) + 1))
def root(request, store):
    folder = f"s3://archive/format-{request.param}"
    with tarfile.open(Path(__file__).parent / f"format-{request.param}.txz") as archive:
        for member in archive:
            (locate(folder) / member.name).write(archive.extractfile(member).read())
    return folder


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_stored_model_gives_the_stored_trees_of_a_stored_corpus(root, recipe, tmp_path):
    stored = list(rayem.read_trees(f"{root}/{recipe}-trees"))
    assert [(tree.id, len(tree.edus)) for tree in stored] == [("d0", 2), ("d1", 9), ("d2", 4)]
    rayem.parse(f"{root}/corpus", tmp_path / "trees", model=f"{root}/{recipe}", workers=0)
    assert list(rayem.read_trees(tmp_path / "trees")) == stored


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_stored_run_goes_on(root, recipe, caplog):
    run = f"{root}/{recipe}"
    settings = output.read_manifest(locate(run))["settings"]
    settings = {k: v for k, v in settings.items() if k not in ("initial trees", "dev", "dev_split")}
    [first] = status(run)["history"]
    with caplog.at_level(logging.INFO, "rayem"):
        more = rayem.train(f"{root}/corpus", run, settings=settings | {"epochs": 2}, workers=0)
    assert "from epoch 2, step 0" in caplog.text
    assert more["epochs"][0] == first
    assert len(more["epochs"]) == 2


def test_a_stored_corpus_grows(root, caplog):
    files = write_documents(f"{root}/in", 1, first=3)
    with caplog.at_level(logging.INFO, "rayem"):
        assert rayem.prepare(files, f"{root}/corpus", workers=0)["documents"] == 4
    assert "1 finished shard, 1 new file" in caplog.text
