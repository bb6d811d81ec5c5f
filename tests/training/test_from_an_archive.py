"""A run starts from the best that the package has, and never ends worse."""

import json
from dataclasses import replace
from functools import partial
from statistics import mean

import pytest
import safetensors.numpy

import rayem
from rayem.jobs.status import status
from rayem.models import registry
from rayem.training.teachers import committee_for
from tests import tiny_transformer
from tests.inputs.files import jsonl
from tests.servers import ROOT
from tests.tiny_jobs import interrupt, weights
from tests.tiny_models import NEURAL

SAMPLE = ROOT / "rayem/sample"
FAST = NEURAL | {"epochs": 2, "learning_rate": 0.02}
IN_FIVES = {"batch_size": 5, "piece_size": 5}


def description(run):
    return json.loads((run / "model/model.json").read_text())


def gold(folder, name, count=4):
    """The sample's trees, in which every satellite has one relation."""
    for tree in list(rayem.read_trees(SAMPLE / "dev-trees.jsonl"))[:count]:
        pairs = [
            ["span", name] if k % 2 else ["span", "elaboration"] for k in range(len(tree.spans))
        ]
        replace(tree, nuclearity=["NS"] * len(pairs), relations=pairs).save(
            folder / f"{tree.id}.rs3"
        )
    return folder


@pytest.mark.slow
def test_a_run_that_cannot_gain_ends_with_the_model_that_it_began_with(tmp_path):
    options = {"teacher": "en", "settings": IN_FIVES | {"epochs": 1}, "workers": 0}
    found = rayem.train(SAMPLE / "train.jsonl", tmp_path / "run", **options)
    assert found["agreement"] == {"start": 100, "end": 100, "documents": 5}
    assert weights(tmp_path / "run") == registry.packaged("en").stored.files["model.safetensors"]
    assert status(str(tmp_path / "run"))["agreement"] == found["agreement"]
    assert "went from 100.0 to 100.0" in (tmp_path / "run/report.html").read_text()


@pytest.mark.slow
def test_a_budget_takes_a_sample_and_the_student_gains_on_documents_that_it_never_saw(tmp_path):
    options = {"teacher": "en", "settings": FAST, "workers": 0, "max_words": 1200}
    forecast = rayem.train(SAMPLE / "train.jsonl", tmp_path / "run", dry_run=True, **options)
    assert (forecast["words"], (tmp_path / "run").exists()) == (1200, False)
    agreement = rayem.train(SAMPLE / "train.jsonl", tmp_path / "run", **options)["agreement"]
    assert agreement["end"] > agreement["start"]
    [shard] = json.loads((tmp_path / "run/_plan.json").read_text())["shards"]
    assert 5 < shard["documents"] < 20 and max(shard["held"]) > shard["documents"] > min(
        shard["held"]
    )


@pytest.mark.slow
def test_a_student_that_agrees_with_its_teacher_is_no_surer_than_that_teacher(tmp_path):
    settings = {"epochs": 1, "learning_rate": 1e-5}
    options = {"teacher": ["en"], "gold": SAMPLE / "dev-trees.jsonl", "settings": settings}
    inputs = [SAMPLE / "train.jsonl", SAMPLE / "dev-trees.jsonl"]
    assert rayem.train(inputs, tmp_path / "run", workers=0, **options)["agreement"]["end"] > 90
    rows = list(map(json.loads, (SAMPLE / "dev.jsonl").read_text().splitlines()))
    students, teachers = (
        mean(each for tree in rayem.load(model).parse_many(rows) for each in tree.confidence)
        for model in (tmp_path / "run", "en")
    )
    assert students != teachers and students == pytest.approx(teachers, abs=0.05)


@pytest.mark.slow
def test_agreeing_with_the_prior_does_not_make_a_student_sure(tmp_path):
    options = {"teacher": "prior", "settings": {"epochs": 1}, "workers": 0}
    assert rayem.train(SAMPLE / "train.jsonl", tmp_path / "run", **options)["agreement"]["end"] > 90
    rows = map(json.loads, (SAMPLE / "dev.jsonl").read_text().splitlines())
    trees = rayem.load(tmp_path / "run").parse_many(rows)
    assert 0.25 < mean(each for tree in trees for each in tree.confidence) < 0.5


@pytest.mark.slow
def test_a_stopped_run_goes_on_where_it_was_moved_to(tmp_path, monkeypatch):
    options = {"teacher": "prior", "settings": FAST | IN_FIVES, "workers": 0}
    train = partial(rayem.train, SAMPLE / "train.jsonl", **options)
    whole = train(tmp_path / "whole")
    interrupt(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "run", checkpoint_seconds=0)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    assert train(moved)["agreement"] == whole["agreement"]
    assert weights(moved) == weights(tmp_path / "whole")
    assert not (tmp_path / "run").exists()


def test_no_document_gets_a_teacher_that_does_not_know_its_language():
    en, large = registry.named("en"), registry.named("large")
    assert committee_for([en, large], "en") == [en, large]
    assert committee_for([en, large], "de") == [large]


@pytest.mark.slow
def test_fine_tuning_learns_a_whole_name_and_keeps_the_other_relations(
    tmp_path, caplog, quick_epochs
):
    trees = gold(tmp_path / "gold", "non-volitional-result", 5)
    inputs = sorted(trees.iterdir())[:4]
    rayem.train(inputs, tmp_path / "run", gold=trees, workers=0)
    assert "1 tree in" in caplog.text and "will not be used" in caplog.text
    labels = set(description(tmp_path / "run")["labels"])
    assert labels == {*registry.named("en").labels, "NS:non-volitional-result"}
    texts = ([edu.text for edu in tree.edus] for tree in rayem.read_trees(trees))
    found = rayem.load(tmp_path / "run").parse_many(texts)
    used = {name for tree in found for names in tree.relations for name in names}
    assert used > {"span", "elaboration", "non-volitional-result"}


@pytest.mark.slow
def test_adapters_are_a_small_file_that_trains_further_and_teaches(tmp_path):
    encoder = tiny_transformer.build(tmp_path / "encoder")
    shape = {"encoder": encoder, "adapter_rank": 2, "encoder_layers": 2, "frozen_layers": 1}
    trees, once = gold(tmp_path / "gold", "causal-result"), {"epochs": 1}
    options = {"gold": trees, "workers": 0}
    rayem.train(trees, tmp_path / "first", settings=shape | once | {"head_width": 8}, **options)
    rayem.train(trees, tmp_path / "second", start=tmp_path / "first", settings=once, **options)
    assert weights(tmp_path / "first") != weights(tmp_path / "second")
    assert not (tmp_path / "second/_vectors").exists()
    options |= {"start": tmp_path / "first", "keep_vectors": tmp_path / "vectors"}
    rayem.train(trees, tmp_path / "third", settings=once, **options)
    assert len(list((tmp_path / "vectors").glob("*/*"))) >= 4
    assert weights(tmp_path / "third") == weights(tmp_path / "second")
    assert b"embeddings" not in weights(tmp_path / "second")
    assert "NS:causal>causal-result" in description(tmp_path / "second")["labels"]
    rows = (
        {"text": f"Der Hafen {k} ist offen, weil die Taucher fertig sind. Gut."} for k in range(6)
    )
    (tmp_path / "de.jsonl").write_bytes(jsonl(rows))
    rayem.train(
        tmp_path / "de.jsonl",
        tmp_path / "run",
        teacher=tmp_path / "second",
        settings=FAST,
        workers=0,
    )
    assert description(tmp_path / "run")["languages"] == ["de"]

    # No small model knows Welsh, so the run starts from `en`, with a table for the Welsh words.
    options = {"teacher": tmp_path / "second", "settings": once, "lang": "cy", "workers": 0}
    rayem.train(tmp_path / "de.jsonl", tmp_path / "welsh", **options)
    assert description(tmp_path / "welsh")["languages"] == ["cy"]
    first, english = (
        safetensors.numpy.load_file(folder / "model.safetensors")
        for folder in (tmp_path / "welsh/_start", registry.PRETRAINED / "en")
    )
    assert (first["encoder.layers.0.weight"] == english["encoder.layers.0.weight"]).all()
    assert (first["encoder.table"] != english["encoder.table"]).mean() > 0.9


@pytest.mark.slow
def test_the_real_large_tells_a_cause_in_english_and_in_german():
    try:
        registry.named("large").fetch()
    except rayem.RayemError as error:
        pytest.skip(f"the encoder of large cannot be downloaded: {error}")
    assert sum(f.stat().st_size for f in (registry.PRETRAINED / "large").iterdir()) < 15e6
    texts = [
        "The mill was closed last week because the river had flooded the yard.",
        "Die Mühle wurde letzte Woche geschlossen, weil der Fluss den Hof überflutet hatte.",
    ]
    for tree in rayem.load("large").parse_many(texts):
        assert tree.fine_relations == [["span", "causal-cause"]]
