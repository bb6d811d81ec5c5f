import json
from dataclasses import replace

import numpy as np
import pytest

import rayem
from rayem.core.errors import RayemError, Rejection, UsageError
from rayem.jobs.evaluate import evaluate
from rayem.jobs.executor import Executor, LostError
from rayem.models.neural.network import Network
from rayem.models.neural.parser import NeuralParser
from rayem.storage import run as run_files
from rayem.storage.local import LocalLocation
from rayem.storage.location import locate
from rayem.training import e_step, recovery, shared_weights
from rayem.training.trainer import Trainer
from tests import tiny_transformer
from tests.tiny_jobs import TINY, interrupt, rejected, weights, write_documents
from tests.tiny_models import NEURAL, from_files

FAST = NEURAL | {"epochs": 2, "warmup_steps": 0, "learning_rate": 0.02}
FAST |= {"batch_size": 2, "piece_size": 2}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A corpus, gold trees with one made-up relation, and a model that has learned them."""
    folder = tmp_path_factory.mktemp("data")
    rayem.prepare(write_documents(folder / "in", 24), folder / "corpus", workers=0, shard_mb=0.004)
    rayem.parse(folder / "corpus", folder / "left", baseline="LB_X_LB", workers=0)
    write_gold(folder / "left", folder / "gold", "Sequel")
    settings = FAST | {"epochs": 8}
    options = {"gold": folder / "gold", "settings": settings, "workers": 0}
    rayem.train(folder / "corpus", folder / "teacher", **options)
    return folder


def write_gold(source, out, relation, every=1):
    for tree in list(rayem.read_trees(source))[::every]:
        labels = {"nuclearity": ["NS"] * len(tree.spans)}
        labels["relations"] = [["span", relation]] * len(tree.spans)
        replace(tree, **labels).save(out / f"{tree.id}.jsonl")
    return out


@pytest.fixture
def train(data, tmp_path):
    def run(out="run", settings=None, inputs=data / "corpus", **options):
        rayem.train(inputs, tmp_path / out, settings=FAST | (settings or {}), workers=0, **options)
        return tmp_path / out

    return run


def score(run, data, gold=None):
    out = run.with_name(f"{run.name}-trees")
    rayem.parse(data / "corpus", out, model=run, workers=0, overwrite=True)
    found = evaluate([str(out)], str(gold or data / "gold"))
    return {name: found[name]["f1"] for name in ("span", "full") if found.get(name)}


def description(run):
    return json.loads((run / "model/model.json").read_text())


def test_a_student_learns_its_teachers_trees_and_relations(train, data, quick_epochs):
    assert score(data / "teacher", data)["full"] > 90
    assert description(data / "teacher")["labels"] == ["NS:sequel"]
    assert score(train(settings={"epochs": 8}, teacher=data / "teacher"), data)["full"] > 85
    unaided = score(train("unaided", {"epochs": 1}, teacher="prior"), data)
    assert unaided["span"] < 75 and "full" not in unaided


@pytest.mark.parametrize("committee", [["teacher"], ["teacher", "prior", "self"]])
def test_a_taught_run_that_was_cut_short_ends_with_the_same_bytes(
    train, data, monkeypatch, committee
):
    options = {"teacher": [data / t if t == "teacher" else t for t in committee], "resegment": True}
    options |= {"inputs": data / "in", "shard_mb": 0.004}
    whole = train("whole", **options)
    teach, parsed = e_step.teach, []

    def counting(members, batch, *others):
        parsed.extend([1] * len(batch))
        return teach(members, batch, *others)

    interrupt(monkeypatch, 3, 9)
    monkeypatch.setattr(e_step, "teach", counting)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train(checkpoint_seconds=0, **options)
    assert weights(train(gradients="workers", **options)) == weights(whole)
    assert len(parsed) == 24, "a fixed teacher cuts and parses each document once"
    with pytest.raises(RayemError, match="teachers was"):
        train(**options | {"teacher": "prior"})


def test_a_worker_on_another_node_gets_only_the_rows_that_it_reads(train, monkeypatch):
    options = {"settings": {"word_rows": 8192, "epochs": 1}, "teacher": "prior"}
    alone, sent, read = train("alone", **options), [], shared_weights.read

    def watched(model, dense, rows):
        sent.append(len(dense) + sum(values.size for _, values in rows))
        read(model, dense, rows)[:] = np.nan  # Nothing may be left from an earlier piece.
        return read(model, dense, rows)

    monkeypatch.setattr(shared_weights, "read", watched)
    monkeypatch.setattr(Executor, "trainer_among_workers", False)
    assert weights(train(gradients="workers", **options)) == weights(alone)
    assert 0 < max(sent) < len(from_files(run_files.read_model(alone)).weights()) / 3


def test_a_model_of_the_papers_recipe_teaches_spans_and_nuclearity(train, data, tmp_path):
    options = {"recipe": "paper", "settings": TINY | {"epochs": 1}, "workers": 0}
    rayem.train(data / "corpus", tmp_path / "paper", **options)
    assert sorted(
        description(train(settings={"epochs": 1}, teacher=tmp_path / "paper"))["labels"]
    ) == ["NN", "NS", "SN"]


def test_gold_trees_come_before_the_teacher_and_name_the_relations(train, data, tmp_path):
    gold = write_gold(data / "left", tmp_path / "some", "aside", every=2)
    run = train(settings={"epochs": 1}, gold=gold, teacher=data / "teacher")
    assert description(run)["labels"] == ["NS:aside"]
    with pytest.raises(RayemError, match="has the id of a training document"):
        train("none", inputs=write_documents(tmp_path / "other", 2, first=70), gold=gold)


def test_fine_tuning_keeps_the_start_and_takes_other_relation_names(data, tmp_path):
    gold = write_gold(data / "left", tmp_path / "gold", "aside")
    options = {"gold": gold, "start": data / "teacher", "workers": 0}
    rayem.train(data / "corpus", tmp_path / "run", settings={"epochs": 1}, **options)
    assert score(tmp_path / "run", data, gold)["full"] > 90
    with pytest.raises(UsageError, match="as that model has them"):
        rayem.train(data / "corpus", tmp_path / "wide", settings={"head_width": 64}, **options)


@pytest.mark.slow
def test_a_transformer_trains_and_teaches(train, data, tmp_path):
    encoder = tiny_transformer.build(tmp_path / "encoder")
    teacher = train("large", {"encoder": encoder, "epochs": 3}, gold=data / "gold")
    assert score(teacher, data)["full"] > 85
    assert description(train(settings={"epochs": 1}, teacher=teacher))["labels"] == ["NS:sequel"]


def test_a_key_of_another_recipe_is_refused(tmp_path):
    with pytest.raises(UsageError, match="negatives is a setting of --recipe paper"):
        rayem.train(tmp_path / "in", tmp_path / "run", settings={"negatives": 4})


@pytest.mark.parametrize("setting", ["word_width", "head_width", "word_rows", "edu_width"])
def test_an_absurd_width_is_refused(data, tmp_path, setting):
    recipe = "paper" if setting == "edu_width" else "default"
    with pytest.raises(UsageError, match=f"{setting}=1000000000: .* less than or equal to"):
        rayem.train(data / "corpus", tmp_path / "run", recipe=recipe, settings={setting: 10**9})


@pytest.fixture
def mortal_workers(monkeypatch):
    """In one process, a `LostError` that the work raises stands for its worker's death."""

    def map(self, job, method, calls, attempts=3):
        for arguments in calls:
            try:
                yield arguments, self.submit(job, method, arguments)
            except LostError as error:
                yield arguments, error

    monkeypatch.setattr(Executor, "map", map)


@pytest.mark.parametrize("kind, step", [(Network, "analyse"), (NeuralParser, "loss")])
def test_a_document_that_kills_its_worker_is_left_out(
    train, data, tmp_path, monkeypatch, mortal_workers, kind, step
):
    files = write_documents(tmp_path / "in", 12)
    killer = files / "d5.conllu"
    killer.write_text(killer.read_text().replace("\twb\t", "\tpoison\t"))
    method = getattr(kind, step)

    def dying(model, batch, *arguments):
        if "poison" in {batch.words.values[code] for code in batch.words.codes}:
            raise LostError("a process was lost")
        return method(model, batch, *arguments)

    monkeypatch.setattr(kind, step, dying)
    run = train(inputs=files, teacher=data / "teacher", shard_mb=0.004)
    assert [line["id"] for line in rejected(run)] == ["d5"]
    assert (run / "_SUCCESS").exists()
    # The run remembers the document, so it can go on even if it could not look for one again.
    monkeypatch.setattr(recovery, "killers", None)
    train(settings={"epochs": 3}, inputs=files, teacher=data / "teacher", shard_mb=0.004)


def test_a_document_that_is_left_out_later_is_added_to_the_list(tmp_path):
    run, (a, b) = run_files.Run(locate(tmp_path)), (Rejection(id, "in", "why") for id in "ab")
    run.reject([a])
    run.reject([b, a])
    assert [line["id"] for line in rejected(tmp_path)] == ["a", "b"]


def test_a_dead_worker_in_every_epoch_of_one_batch_is_no_reason_to_stop(train, monkeypatch):
    step, calls = Trainer._step, iter(range(100))

    def unlucky(*arguments):
        if next(calls) % 2 == 0:
            raise LostError("a process was lost")
        return step(*arguments)

    monkeypatch.setattr(Trainer, "_step", unlucky)
    run = train(settings={"epochs": 12, "epoch_size": 2}, teacher="prior")
    assert (run / "_SUCCESS").exists()


def test_a_reader_never_meets_half_of_each_of_two_models(train, data, monkeypatch):
    run, other = (
        train(settings={"epochs": 1}, teacher="prior"),
        run_files.read_model(data / "teacher"),
    )
    before, write, seen = run_files.read_model(run), LocalLocation.write, []

    def watched(*arguments):
        write(*arguments)
        seen.append(run_files.read_model(run))
        from_files(seen[-1])

    monkeypatch.setattr(LocalLocation, "write", watched)
    run_files.write_model(locate(run) / "model", other)
    assert seen == [before, other, other]
    assert sorted(f.name for f in (run / "model").iterdir()) == ["model.json", "model.safetensors"]
