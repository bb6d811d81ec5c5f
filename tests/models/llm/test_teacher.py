"""A language model as the teacher of a run."""

import shutil

import pytest
import torch

import rayem
from rayem.core.errors import RayemError
from rayem.models import registry
from rayem.models.files import to_files
from rayem.models.neural.parser import NeuralParser
from rayem.models.neural.settings import NeuralSettings
from rayem.models.trainable import TrainingFacts
from rayem.storage.location import locate
from rayem.storage.run import write_model
from rayem.training import run as runs
from tests import tiny_transformer
from tests.chat_server import MODEL, pieces
from tests.tiny_jobs import interrupt, rejected

pytestmark = pytest.mark.slow


def train(news, **options):
    usual = {"teacher": MODEL, "lang": "en", "workers": 0, "settings": {"epochs": 1}}
    return rayem.train(news, news.parent / "run", **usual | options)


def joining(message, attempt):
    """It joins two sentences, makes a cut of its own, and has no tree for one article."""
    last = len(pieces(message))
    joins = "".join(f"{k}=+; " for k in range(2, last + 1))
    return "skip" if "Dent" in message else f"1b=stopped; {joins}\n1 1b-{last} SN topic-question"


def test_a_run_learns_the_answers_and_pays_for_each_once(chat, news, monkeypatch):
    chat.script, run = joining, news.parent / "run"
    assert train(news, dry_run=True)["tokens_in"] > 30_000 and not chat.requests
    interrupt(monkeypatch, 0)
    with pytest.raises(KeyboardInterrupt):
        train(news)
    settings = {"epochs": 8, "learning_rate": 0.01}
    assert train(news)["tokens_in"] == 0
    assert train(news, overwrite=True, settings=settings)["tokens_in"] == 0
    assert len(chat.requests) == 10 and [line["id"] for line in rejected(run)] == ["Dent"]
    tree = rayem.load(run).parse(["The ferry to Kew", "stopped because the river froze."])
    assert list(tree.fine_relations[0]) == ["topic-question", "span"]


def test_the_budget_buys_a_sample_on_which_other_teachers_can_vote(chat, news):
    assert train(news, max_tokens=18_000, teacher=["en", MODEL])["tokens_in"] == 4000
    assert len(chat.requests) == 4


def test_it_teaches_the_heads_of_a_model_like_large(chat, news, tmp_path):
    settings = NeuralSettings(encoder=tiny_transformer.build(tmp_path / "encoder"), adapter_rank=2)
    start = NeuralParser.create(settings, TrainingFacts())
    write_model(locate(tmp_path / "start"), to_files(start))
    chat.script = joining
    train(news, start=tmp_path / "start", settings={"epochs": 8, "learning_rate": 0.01})
    model = registry.named(str(news.parent / "run"))
    before, after = (each.encoder.state_dict() for each in (start, model.stored.load()))
    assert all(torch.equal(before[name].half(), after[name].half()) for name in before)
    tree = rayem.load(model.name).parse(["The ferry to Kew", "stopped because the river froze."])
    assert list(tree.fine_relations[0]) == ["topic-question", "span"]


def test_a_wrong_name_is_found_before_the_corpus_is_prepared(chat, news):
    with pytest.raises(RayemError, match="no such model"):
        train(news, teacher="llm:other")
    assert not (news.parent / "run").exists()


def test_workers_only_read_the_stored_answers(chat, news, monkeypatch):
    def lose_the_answers(*arguments):
        shutil.rmtree(news.parent / "run/_answers")
        return job(*arguments)

    job = runs._job
    monkeypatch.setattr(runs, "_job", lose_the_answers)
    with pytest.raises(RayemError, match="An answer is missing"):
        train(news)
    assert len(chat.requests) == 10
