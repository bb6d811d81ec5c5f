"""What a run reports is so, and a run that cannot start costs nothing."""

import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

import rayem
from rayem.core.errors import RayemError, UsageError
from rayem.core.labelled import class_of, fine_of, label_of
from rayem.formats.tree_table import to_trees
from rayem.jobs.executor import Executor
from rayem.models import registry
from rayem.pipeline.table import tree_table
from rayem.storage.corpus import open_corpus
from rayem.storage.location import locate
from rayem.storage.run import Run
from rayem.training import forecast, report, request, start
from rayem.training.counting import Statistics
from rayem.training.given_trees import check_edus, labelled
from rayem.training.plan import Plan
from rayem.training.recipes import resolve
from rayem.training.teachers import foreign_languages, teach
from tests.inputs.files import jsonl
from tests.servers import ROOT
from tests.tiny_jobs import weights
from tests.tiny_models import NEURAL

SAMPLE = ROOT / "rayem/sample"
ROWS = list(map(json.loads, (SAMPLE / "train.jsonl").read_text().splitlines()))
GOLD = list(rayem.read_trees(SAMPLE / "dev-trees.jsonl"))


def train(inputs, out, settings=None, **options):
    options = {"teacher": "prior", "workers": 0} | options
    settings = NEURAL | {"epochs": 1, "batch_size": 8, "piece_size": 8} | (settings or {})
    return rayem.train(inputs, out, settings=settings, **options)


@pytest.fixture
def known_pace(monkeypatch):
    """A second for each word in each kind of work, and a minute to keep an epoch."""
    monkeypatch.setattr(forecast._Timing, "run", lambda *_: forecast._Pace(1, 1, 1, 60))


def articles(file, rows):
    file.write_bytes(jsonl(rows))
    return file


def saved(folder, trees, suffix="jsonl"):
    for tree in trees:
        tree.save(folder / f"{tree.id}.{suffix}")
    return folder


def named(tree, name):
    count = len(tree.spans)
    relations = [["span", name]] * count
    return replace(tree, nuclearity=["NS"] * count, relations=relations, fine_relations=None)


def ids(run, side):
    shards = getattr(Plan.read(Run(locate(run))), side)
    return [id for shard in shards for id in shard.table()["id"].to_pylist()]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_story_that_five_outlets_print_is_labelled_once_and_on_one_side(tmp_path):
    rows = [
        {"id": f"{row['id']}/{k}", "text": f"{row['text']}\n\nReported by desk {k} of paper {k}."}
        for row in ROWS
        for k in range(5)
    ]
    train(articles(tmp_path / "a.jsonl", rows), tmp_path / "run")
    trained, held_out = ids(tmp_path / "run", "shards"), ids(tmp_path / "run", "held_out")
    assert len(held_out) == 5
    assert sorted(id.split("/")[0] for id in trained + held_out) == sorted(r["id"] for r in ROWS)


def test_a_story_of_which_a_short_version_is_trained_on_is_not_held_out(tmp_path):
    briefs = [{"id": f"{r['id']}/brief", "text": r["text"][: len(r["text"]) // 3]} for r in ROWS]
    train(articles(tmp_path / "a.jsonl", ROWS + briefs[:14]), tmp_path / "run")
    held_out = set(ids(tmp_path / "run", "held_out"))
    assert len(held_out) >= 7 and held_out <= {row["id"] for row in ROWS[14:]}


def test_a_copy_of_a_dev_document_is_not_trained_on(tmp_path):
    text = " ".join(edu.text for edu in GOLD[0].edus)
    rows = [*ROWS[:3], {"id": "copy", "text": f"{text} More follows tomorrow."}]
    dev = saved(tmp_path / "dev", GOLD[:1])
    train(articles(tmp_path / "a.jsonl", rows), tmp_path / "run", dev=dev, dev_gold=dev)
    assert ids(tmp_path / "run", "shards") == [row["id"] for row in ROWS[:3]]


def test_without_a_budget_a_run_takes_the_default_and_says_how_to_spend_more(
    tmp_path, monkeypatch, known_pace
):
    monkeypatch.setattr(request, "DEFAULT_WORDS", 1000)
    found = forecast.Forecast(**train(SAMPLE / "train.jsonl", tmp_path / "run", dry_run=True))
    assert found.words == 1000 < found.all_words
    assert re.search("budget buys.*1,000 words.*raise --max-words", str(found), re.S)
    train(SAMPLE / "train.jsonl", tmp_path / "run")
    assert 3 < len(ids(tmp_path / "run", "shards")) < 13


def test_a_budget_of_hours_takes_the_words_that_are_forecast_to_fill_it(tmp_path, known_pace):
    found = train(SAMPLE / "train.jsonl", tmp_path / "run", dry_run=True, max_hours=1)
    assert 1 < found["words"] < found["all_words"]
    assert 0.95 < found["wall_hours"] <= 1
    train(SAMPLE / "train.jsonl", tmp_path / "run", max_hours=1e-9)
    assert len(ids(tmp_path / "run", "shards")) == 1


def test_a_forecast_counts_each_epoch_that_a_small_sample_gets(tmp_path, known_pace):
    options = {"teacher": "prior", "workers": 0, "dry_run": True, "max_hours": 3}
    found = rayem.train(SAMPLE / "train.jsonl", tmp_path / "run", **options)
    assert found["documents"] < 5 and found["epochs"] == 60
    assert 3600 * found["wall_hours"] == pytest.approx((1 + 60) * found["words"] + 60 * 60)
    found = rayem.train(SAMPLE / "train.jsonl", tmp_path / "run", **options | {"max_hours": None})
    assert found["epochs"] == 240 // (found["documents"] - 5), "five are held out"


@pytest.mark.parametrize("teacher", ["en", ["en", "prior"]])
def test_a_teacher_that_does_not_know_the_language_is_refused(tmp_path, teacher):
    text = articles(tmp_path / "a.jsonl", ROWS[:3])
    rayem.prepare(text, tmp_path / "corpus", annotator="rules", workers=0)
    with pytest.raises(RayemError, match=r"--teacher en has seen no text in 'nl'.*large"):
        train(tmp_path / "corpus", tmp_path / "run", teacher=teacher, lang="nl")
    train(tmp_path / "corpus", tmp_path / "run", teacher="prior", lang="nl")
    assert rayem.load(tmp_path / "run").parse("Het regent.").edus


def test_only_a_few_documents_may_be_foreign_to_the_teacher():
    en = [registry.named("en")]
    assert foreign_languages(Counter(en=99, de=1), en) == {"de"}
    with pytest.raises(RayemError, match="'de', in which this run has 2 documents"):
        foreign_languages(Counter(en=98, de=2), en)


@pytest.mark.parametrize(
    "documents, known",
    [
        ({"en": 10_000, "de": 20, "fi": 19, None: 500}, ["de", "en"]),
        ({"en": 49, "fi": 1}, ["en", "fi"]),
    ],
)
def test_a_model_names_each_language_of_which_it_had_a_fair_amount(documents, known):
    statistics = Statistics(languages=Counter(documents))
    model = start.first_model(resolve("default", NEURAL), None, statistics, (["NS"], ["NS"]))
    assert model.languages == known


def test_a_run_whose_documents_all_have_trees_loads_no_teacher(tmp_path, monkeypatch):
    for name in ("fetch", "parser"):
        monkeypatch.setattr(registry.Model, name, lambda self, *_: pytest.fail(self.name))
    gold = saved(tmp_path / "gold", GOLD[:2])
    assert train(gold, tmp_path / "run", gold=gold, teacher="large")["agreement"] is None


@pytest.mark.slow
def test_with_a_dev_set_a_model_that_is_worse_than_the_start_is_not_kept(tmp_path):
    rayem.parse(SAMPLE / "dev.jsonl", tmp_path / "own", workers=0)
    wrong = saved(tmp_path / "wrong", [named(tree, "causal-cause") for tree in GOLD[:3]])
    dev = saved(tmp_path / "dev", list(rayem.read_trees(tmp_path / "own"))[5:])
    options = {"gold": wrong, "dev": dev, "dev_gold": dev, "workers": 0}
    settings = {"epochs": 5, "patience": 2, "learning_rate": 0.01}
    found = rayem.train(wrong, tmp_path / "run", settings=settings, **options)
    assert (found["best_epoch"], len(found["epochs"])) == (0, 2)
    assert weights(tmp_path / "run") == registry.packaged("en").stored.files["model.safetensors"]


def test_the_reports_trees_are_those_that_the_model_gives(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(report, "page", lambda run, trees: shown.append(trees) or "")
    train(articles(tmp_path / "a.jsonl", ROWS[:3]), tmp_path / "run")
    parsed = rayem.load(tmp_path / "run").parse_many(ROWS[:3])
    assert [(t.edus, t.spans, t.confidence) for t in shown[-1]] == [
        (t.edus, t.spans, t.confidence) for t in parsed
    ]


@pytest.mark.parametrize("name", ["en", "prior"])
def test_a_teachers_target_is_the_tree_that_it_parses_even_of_a_long_document(tmp_path, name):
    rayem.prepare(
        articles(tmp_path / "a.jsonl", ROWS[:4]), tmp_path / "c", annotator="rules", workers=0
    )
    table, teachers = open_corpus(locate(tmp_path / "c")).shards[0].read(), [registry.named(name)]
    whole = teach(teachers, table, 300, "cpu")
    parsed = rayem.load(name, annotator="rules").parse_many(ROWS[:4])
    assert [(t.edus, t.spans, t.relations) for t in to_trees(tree_table(table, *whole))] == [
        (t.edus, t.spans, t.relations) for t in parsed
    ]
    batch, trees = teach(teachers, table, 6, "cpu")
    assert len(batch) > 8
    rows = np.searchsorted(whole.batch.edu_tokens, batch.edu_tokens[:-1], "right") - 1
    in_sentence = batch.opens == 0
    assert (trees.forest == whole.trees.forest[rows])[in_sentence].mean() > 0.9
    assert not trees.soft or np.allclose(trees.soft.shares.sum(1), 1)


@pytest.mark.parametrize("name", ["claim->support", "a>b>c", "50%3e", "x:y", "理由"])
def test_a_relations_name_stays_whole(name):
    assert {
        (class_of(each), fine_of(each)) for each in labelled(named(GOLD[0], name)).labels.values
    } == {
        ("", ""),
        (name, name),
    }
    assert (class_of(label := label_of("NS", "a>", name)), fine_of(label)) == ("a>", name)


@pytest.mark.parametrize("name", ["", "unlabeled", "Unlabeled"])
def test_an_unnamed_relation_teaches_only_its_nuclearity(name):
    tree = named(GOLD[0], "causal-cause")
    tree.relations[0] = ["span", name]
    assert set(labelled(tree).labels.values) == {"", "NS", "NS:causal>causal-cause"}


def test_two_saves_of_one_article_are_not_both_trained_on(tmp_path):
    first, second = named(GOLD[0], "causal-cause"), named(GOLD[0], "causal-result")
    gold = saved(tmp_path / "gold", [first, GOLD[1], replace(second, id="again")])
    with pytest.raises(RayemError, match="Two different trees have one text"):
        train(gold, tmp_path / "a", gold=gold)
    second.save(gold / "again.jsonl")
    with pytest.raises(RayemError, match=f"Two different trees have the id '{first.id}'"):
        train(gold, tmp_path / "b", gold=gold)
    first.save(gold / "again.jsonl")
    train([SAMPLE / "dev.jsonl", gold], tmp_path / "run", gold=gold)
    found = ids(tmp_path / "run", "shards") + ids(tmp_path / "run", "held_out")
    assert sorted(found) == sorted(tree.id for tree in GOLD)


def test_a_tree_with_as_many_edus_that_end_elsewhere_is_refused():
    check_edus("a", [5, 7], [5, 8], "gold")
    with pytest.raises(RayemError, match="end at other words"):
        check_edus("a", [5, 7], [7, 5], "gold")


def test_overwrite_leaves_the_old_run_whole_unless_the_new_one_can_learn(tmp_path):
    text, run = articles(tmp_path / "a.jsonl", ROWS[:3]), tmp_path / "run"
    train(text, run)
    before = files(run)
    other_edus = saved(tmp_path / "other", [replace(GOLD[0], id=ROWS[0]["id"])])
    (tmp_path / "encoder").mkdir()
    (tmp_path / "encoder/config.json").write_text('{"model_type": "bert"}')
    for message, options in [
        ("No tree in", {"gold": SAMPLE / "dev-trees.jsonl"}),
        ("has a tree over", {"gold": other_edus}),
        ("has seen no text", {"teacher": "en", "lang": "nl"}),
        ("encoder", {"settings": {"encoder": f"hf:{tmp_path / 'encoder'}"}}),
    ]:
        with pytest.raises(RayemError, match=message):
            train(text, run, overwrite=True, **options)
        assert files(run) == before, message
    failing = {"recipe": "paper", "settings": {"init": "math:sqrt"}, "annotator": "rules"}
    with pytest.raises(RayemError, match="init=math:sqrt failed"):
        rayem.train(text, run, overwrite=True, workers=0, **failing)
    assert files(run) == before

    train(text, run, {"seed": 1}, overwrite=True)
    train(text, tmp_path / "fresh", {"seed": 1})
    assert weights(run) == weights(tmp_path / "fresh")
    assert not (run / "_successor").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_trainer_on_a_gpu_that_torch_cannot_use_is_refused_before_any_work(tmp_path):
    with pytest.raises(UsageError, match="--trainer-device cuda: PyTorch"):
        train(SAMPLE / "train.jsonl", tmp_path / "run", trainer_device="cuda")
    assert not (tmp_path / "run").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_trainer_that_fell_back_to_its_cpu_says_so_and_trains(tmp_path, monkeypatch, caplog):
    """Ray's actor does so if it is given a GPU that torch cannot use."""
    monkeypatch.setattr(Executor, "place_trainer", lambda *_: None)
    text = articles(tmp_path / "a.jsonl", ROWS[:3])
    train(text, tmp_path / "run", trainer_device="cuda")
    assert re.search("--trainer-device cuda: PyTorch .*, so the trainer uses its CPU", caplog.text)
    train(text, tmp_path / "cpu")
    assert weights(tmp_path / "run") == weights(tmp_path / "cpu")
