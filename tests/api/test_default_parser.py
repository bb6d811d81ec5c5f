"""Which parser a command gets when it names none."""

import json
import logging
from pathlib import Path

import pytest

import rayem
from rayem.api import scratch
from rayem.models.registry import PRETRAINED
from tests.servers import ROOT
from tests.tiny_jobs import TINY, trees, write_documents

TEXT = "The mill closed because the river rose. The owner said that it will open in May."


@pytest.fixture
def article(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    return tmp_path / "a.txt"


def test_english_gets_a_full_tree_from_a_small_model_in_the_package(article, tmp_path):
    tree = rayem.load().parse(TEXT)
    assert [edu.text for edu in tree.edus] == [
        "The mill closed",
        "because the river rose.",
        "The owner said",
        "that it will open in May.",
    ]
    assert tree.spans == [(0, 4), (0, 2), (2, 4)]
    assert tree.relations[1:] == [["span", "causal"], ["attribution", "span"]]
    rayem.parse(article, tmp_path / "out")
    assert trees(tmp_path / "out")[0]["relations"] == tree.relations
    assert sum(file.stat().st_size for file in (PRETRAINED / "en").iterdir()) < 10e6


def test_another_language_gets_the_prior(article, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "rayem"):
        rayem.parse(article, tmp_path / "out", lang="lt")
    assert caplog.messages[-2].endswith("Languages: lt 1.")
    assert caplog.messages[-1].startswith("1 tree has no relations (lt 1)")
    assert not trees(tmp_path / "out")[0].get("relations")


@pytest.mark.slow
def test_a_run_in_a_folder_named_en_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("en").mkdir()
    assert rayem.load("en").parse(TEXT).relations
    settings = TINY | {"epochs": 1}
    rayem.train(
        write_documents(tmp_path / "in", 2), "en", recipe="paper", settings=settings, workers=0
    )
    assert not rayem.load("en", annotator="rules").parse(TEXT).relations
    assert rayem.load().parse(TEXT).relations


def test_training_in_english_starts_from_en_and_keeps_the_inputs_syntax(tmp_path):
    files, settings = write_documents(tmp_path / "in", 3), {"epochs": 1}
    for name, teacher, start in (("own", "en", "en"), ("fresh", "prior", None)):
        rayem.train(
            files, tmp_path / name, settings=settings, workers=0, teacher=teacher, lang="en"
        )
        assert json.loads((tmp_path / name / "_plan.json").read_text())["start"] == start
    model = json.loads((tmp_path / "own/model/model.json").read_text())
    assert model["provenance"]["scheme"] == "ud"


def test_inspect_gives_a_neural_models_probabilities():
    spans = scratch.inspect([str(ROOT / "rayem/sample/dev.jsonl")], "en", 5, 3)
    assert [0.9 < span.score < 1.001 and 2 <= len(span.edus) <= 3 for span in spans] == [True] * 5
