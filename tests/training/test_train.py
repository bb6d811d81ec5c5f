import json
import shutil
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import rayem
from rayem.core.errors import RayemError, UsageError
from rayem.jobs.executor import Executor
from rayem.jobs.status import status
from rayem.storage.arrays import load_arrays
from rayem.storage.location import find, locate
from rayem.training import m_step, schedule, shared_weights
from rayem.training.recipes import resolve
from rayem.training.trainer import Trainer
from tests.literal import to_spans
from tests.tiny_jobs import TINY, count, interrupt, trees, weights, write_documents


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A corpus and a dev set, with left-branching trees that stand for gold."""
    folder = tmp_path_factory.mktemp("data")
    rayem.prepare(write_documents(folder / "in", 40), folder / "corpus", workers=0, shard_mb=0.004)
    write_documents(folder / "dev", 8, first=100)
    for name, out in (("in", "gold"), ("dev", "dev-gold")):
        rayem.parse(folder / name, folder / out, baseline="LB_LB_LB", workers=0)
    return folder


@pytest.fixture
def train(data, tmp_path):
    def run(out="run", settings=None, recipe="paper", inputs=data / "corpus", **options):
        settings = TINY | {"epochs": 3} | (settings or {})
        options = {"workers": 0, "recipe": recipe} | options
        return rayem.train(inputs, tmp_path / out, settings=settings, **options)

    return run


@pytest.fixture(scope="module")
def usual(data):
    """What `train()` returns, and its weights."""
    options = {"recipe": "paper", "settings": TINY | {"epochs": 3}, "workers": 0}
    return rayem.train(data / "corpus", data / "usual", **options), weights(data / "usual")


def positives(run, epoch):
    files = find(run / f"trees/epoch-{epoch:06}")
    forest = np.concatenate([load_arrays(locate(file.uri))[0]["forest"] for file in files])
    return [to_spans(tree) for tree in np.split(forest, np.flatnonzero(forest[:, 0] == 0)[1:])]


def right_branching(document):
    return [(i, len(document.edus)) for i in range(len(document.edus) - 1)]


@pytest.mark.slow
def test_a_run_that_was_cut_short_ends_with_the_same_bytes(train, tmp_path, monkeypatch):
    settings = {"epoch_size": 25, "batch_size": 6, "piece_size": 2, "shuffle_shards": 2}
    whole = train("whole", settings)
    interrupt(monkeypatch, 3, 9)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train("run", settings, checkpoint_seconds=0)
    assert status(tmp_path / "run")["state"] == "stopped"
    resumed = train("run", settings, gradients="workers")
    assert weights(tmp_path / "run") == weights(tmp_path / "whole")
    assert [line["loss"] for line in resumed["epochs"]] == [
        line["loss"] for line in whole["epochs"]
    ]
    assert count(tmp_path / "run", "checkpoints") == 3
    assert len(list((tmp_path / "run/trees").iterdir())) == 2


def test_epochs_may_grow_and_a_damaged_checkpoint_is_passed_over(train, tmp_path, caplog):
    train("whole", {"epochs": 4})
    train()
    last = locate(status(tmp_path / "run")["checkpoint"])
    last.write(last.read()[:-50] + bytes(50))
    train(settings={"epochs": 4})
    assert "Falling back" in caplog.text
    assert weights(tmp_path / "run") == weights(tmp_path / "whole")
    with pytest.raises(RayemError, match="seed was 0, and is now 1"):
        train(settings={"epochs": 4, "seed": 1})
    with pytest.raises(RayemError, match="epochs may grow"):
        train()
    train(settings={"epochs": 4, "seed": 1}, overwrite=True)
    assert weights(tmp_path / "run") != weights(tmp_path / "whole")


def test_a_run_keeps_the_shards_that_it_began_with(train, tmp_path):
    files = write_documents(tmp_path / "in", 12)
    train("whole", inputs=files)
    train(settings={"epochs": 1}, inputs=files)
    train(inputs=write_documents(files, 5, first=50))
    assert weights(tmp_path / "run") == weights(tmp_path / "whole")


def test_a_run_follows_its_corpus_to_another_place_and_refuses_another_corpus(
    train, data, usual, tmp_path
):
    train(settings={"epochs": 1}, inputs=shutil.copytree(data / "corpus", tmp_path / "here"))
    rayem.prepare(data / "dev", tmp_path / "other", workers=0)
    with pytest.raises(RayemError, match="has changed, or left the input"):
        train(inputs=tmp_path / "other")
    train(inputs=(tmp_path / "here").rename(tmp_path / "there"))
    assert weights(tmp_path / "run") == usual[1]


def test_supervised_training_learns_and_keeps_the_best_epoch(train, data, tmp_path, quick_epochs):
    settings = {"init": "gold", "epochs": 60, "patience": 4, "learning_rate": 0.02, "locality": 0}
    dev = {"dev": data / "dev", "dev_gold": data / "dev-gold"}
    result = train(settings=settings, gold=data / "gold", **dev)
    scores = [line["dev_f1"] for line in result["epochs"]]
    assert max(scores) > 90
    assert result["best_epoch"] == np.argmax(scores) + 1 == len(scores) - 4
    train("best", settings | {"epochs": result["best_epoch"]}, gold=data / "gold")
    assert weights(tmp_path / "run") == weights(tmp_path / "best")


def test_dev_trees_reach_no_gradient(train, data, usual):
    with_dev = train("dev", dev=data / "dev", dev_gold=data / "dev-gold")
    assert [e["loss"] for e in with_dev["epochs"]] == [e["loss"] for e in usual[0]["epochs"]]


def test_a_dev_set_is_apart_and_whole(train, data, tmp_path):
    with pytest.raises(RayemError, match="overlaps the training set: 'd0'"):
        train("a", dev=data / "in", dev_gold=data / "gold")
    with pytest.raises(RayemError, match="no tree for the dev documents 'd100'"):
        train("b", dev=data / "dev", dev_gold=data / "gold")
    with pytest.raises(RayemError, match="lacks 'd101'"):
        train("c", dev=data / "dev/d100.conllu", dev_gold=data / "dev-gold")
    train(dev_split=10, dev_gold=data / "gold")
    assert len(positives(tmp_path / "run", 3)) == 30


def test_own_starts(train, data, tmp_path):
    train("stored", {"init": f"trees:{data / 'gold'}", "epochs": 1})
    assert positives(tmp_path / "stored", 1) == [
        [tuple(span) for span in tree["spans"]] for tree in trees(data / "gold")
    ]
    train("own", {"init": "tests.training.test_train:right_branching"})
    train("named", {"init": "X_X_RB"})
    assert weights(tmp_path / "own") == weights(tmp_path / "named")
    with pytest.raises(RayemError, match="has no tree for"):
        train("missing", {"init": f"trees:{data / 'dev-gold'}"})


@pytest.mark.parametrize(
    "settings, options, message",
    [
        ({"epocs": 1}, {}, "Did you mean 'epochs'"),
        ({"init": "gold"}, {}, "takes both"),
        ({}, {"gold": "trees"}, "takes both"),
        ({}, {"dev": "dev"}, "takes both"),
        ({"init": "nowhere:start"}, {}, "No module named"),
        ({"vectors": "absent.txt"}, {}, "no such file"),
        ({}, {"workers": "3:1"}, "such as 2:64"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(train, tmp_path, settings, options, message):
    with pytest.raises(UsageError, match=message):
        train(settings=settings, **options)
    assert not (tmp_path / "run").exists()


def test_a_vector_file_is_cut_to_the_commonest_words(train, tmp_path):
    (tmp_path / "v.txt").write_text("wb 1 2\nwc 3 4\nunused 5 6\n")
    train(settings={"vectors": str(tmp_path / "v.txt"), "vocabulary": 1, "max_training_edus": 5})
    assert json.loads((tmp_path / "run/model/model.json").read_text())["lexicon"]["words"] == ["wb"]
    assert max(map(len, positives(tmp_path / "run", 3))) == 4


def test_sixty_four_pieces_reach_the_trainer_as_eight_sums(train, tmp_path, monkeypatch):
    files, received = write_documents(tmp_path / "in", 64), []
    update, add = Trainer.update, m_step.worker_sum

    def watched(*arguments):
        if sums := arguments[-1]:
            received.append(len(sums()))
        update(*arguments)

    monkeypatch.setattr(Trainer, "update", watched)
    monkeypatch.setattr(m_step, "worker_sum", lambda *a: received.append(len(a) - 1) or add(*a))
    for who in ("trainer", "workers"):
        train(who, {"batch_size": 64, "piece_size": 1, "epochs": 1}, inputs=files, gradients=who)
    assert received == [8] * 9
    assert weights(tmp_path / "trainer") == weights(tmp_path / "workers")


@pytest.mark.parametrize(
    "workers, one_machine, batch, workers_pieces",
    [
        (2, True, 2, [1] * 5),  # The last batch has one piece, and needs no worker.
        (2, True, 5, [3, 4] * 2),
        (4, True, 8, [2, 3, 4, 5, 6, 7, 1, 2]),
        (2, True, 11, list(range(11))),
        (2, False, 5, [0, 1, 2, 3, 4] * 2 + [0]),
    ],
)
def test_on_one_machine_the_trainer_stands_in_for_a_worker(
    train, tmp_path, monkeypatch, workers, one_machine, batch, workers_pieces
):
    files, sent, compute = write_documents(tmp_path / "in", 11), [], m_step.worker_gradient
    settings = {"batch_size": batch, "piece_size": 1, "epochs": 1}
    train("alone", settings, inputs=files)
    monkeypatch.setattr(m_step, "worker_gradient", lambda *a: sent.append(a[3]) or compute(*a))
    monkeypatch.setattr(Executor, "most_workers", workers)
    monkeypatch.setattr(Executor, "trainer_among_workers", one_machine)
    train("shared", settings, inputs=files)
    assert sent == workers_pieces
    assert weights(tmp_path / "shared") == weights(tmp_path / "alone")


@pytest.mark.parametrize("one_machine", [True, False])
def test_only_on_one_machine_do_workers_read_the_weights_from_a_file(
    train, tmp_path, monkeypatch, one_machine
):
    given, read = [], shared_weights.read
    files = write_documents(tmp_path / "in", 4)
    settings = {"batch_size": 2, "piece_size": 1, "epochs": 2}
    train("alone", settings, inputs=files)
    monkeypatch.setattr(shared_weights, "read", lambda *a: given.append(a[1]) or read(*a))
    monkeypatch.setattr(Executor, "trainer_among_workers", one_machine)
    train("shared", settings, inputs=files, gradients="workers")
    assert {isinstance(each, Path) for each in given} == {one_machine}
    assert not any(each.parent.exists() for each in given if one_machine)
    assert weights(tmp_path / "shared") == weights(tmp_path / "alone")


def test_bounded_epochs_take_every_document_once_a_lap():
    sizes, recipe = [7, 0, 12, 5], resolve("paper", {"epoch_size": 8, "batch_size": 3}).loop
    taken = []
    for epoch in (1, 2, 3):
        parts = schedule.slices(sizes, epoch, recipe)
        batches = schedule.batches(parts, lambda p: np.ones(p.end - p.first, int), epoch, recipe, 0)
        for part, rows in chain.from_iterable(chain.from_iterable(batches)):
            taken += [(part.shard, row) for row in part.rows(sizes[part.shard], 0)[rows]]
    assert sorted(taken) == [(shard, row) for shard in range(4) for row in range(sizes[shard])]


@pytest.mark.parametrize(
    "documents, settings, pieces",
    [
        (999, {}, [2] * 2),
        (1000, {}, [4] * 2),
        (10_000, {}, [4] * 4),
        (100_000, {}, [4] * 8),
        (10**8, {}, [4] * 16),
        (10**8, {"epoch_size": 999}, [2] * 2),
        (10**8, {"batch_size": 1}, [1]),
        (10_000, {"piece_size": 8}, [8] * 2),
    ],
)
def test_the_default_batch_grows_with_the_epoch(documents, settings, pieces):
    loop, shard = resolve("default", settings).loop, min(documents, 10_000)
    parts = schedule.slices([shard] * (documents // shard), 1, loop)
    batches = schedule.batches(parts, lambda p: np.ones(p.end - p.first, int), 1, loop, 0)
    assert [sum(len(rows) for _, rows in piece) for piece in next(batches)] == pieces
    taken = settings.get("epoch_size", documents)
    assert schedule.count_batches(parts, loop) == -(-taken // sum(pieces))
