import json
import tracemalloc
from dataclasses import replace

import pytest
import typer
from typer.testing import CliRunner

from rayem.cli import evaluate as command
from rayem.core.errors import RayemError
from rayem.formats.trees import write_trees
from rayem.jobs.evaluate import evaluate
from rayem.report.scores import describe
from tests.trees import chain, tree

RIGHT, LEFT = "(NS a (NS b c))", "(NS (NS a b) c)"


@pytest.fixture
def save(tmp_path):
    def save(name, **shapes):
        some = [
            tree(shape, id, sentences=[0, 1] if " " in shape else [0])
            for id, shape in shapes.items()
        ]
        (tmp_path / f"{name}.jsonl").write_bytes(write_trees(some, "jsonl"))
        return str(tmp_path / f"{name}.jsonl")

    return save


def test_one_run_is_micro_averaged_by_id(save):
    result = evaluate(
        [save("ours", y="(NS a b)", x=LEFT, z="a")], save("gold", x=RIGHT, y="(SN a b)", z="a")
    )
    assert (result["documents"], result["notes"]) == (3, [])
    assert [result["span"][name] for name in ("matched", "predicted", "gold")] == [2, 3, 3]
    assert (result["rst_parseval"]["matched"], result["nuclearity"]["matched"]) == (8, 1)
    assert result["levels"]["sentence"]["gold"] == 1
    assert [(d["id"], d["matched"]) for d in result["per_document"]] == [
        ("x", 1),
        ("y", 1),
        ("z", 0),
    ]


def test_several_runs_against_another_system(save):
    gold, half = save("gold", x=RIGHT, y=RIGHT), save("half", x=RIGHT, y=LEFT)
    result = evaluate([gold, half], gold, against=[save("poor", x=LEFT, y=LEFT)])
    assert [run["span"]["f1"] for run in result["runs"]] == [100, 75]
    assert (result["span"]["mean"], result["span"]["stdev"]) == pytest.approx((87.5, 17.678), 1e-3)
    assert result["span"]["interval"] == [75, 100]
    assert result["against"]["difference"] == 37.5
    assert result["against"]["p"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ({"x": RIGHT}, "has no tree for 'y'"),
        ({"x": RIGHT, "y": RIGHT, "z": RIGHT}, "no gold tree for 'z'"),
        ({"x": RIGHT, "y": "(NS a b_c)"}, "'y' has 2 EDUs"),
    ],
)
def test_the_test_set_never_shrinks(save, shapes, message):
    with pytest.raises(RayemError, match=message):
        evaluate([save("ours", **shapes)], save("gold", x=RIGHT, y=RIGHT))


def test_a_measure_that_one_document_lacks_is_left_out(save):
    result = evaluate([save("ours", x=RIGHT, y="(X a b c)")], save("gold", x=RIGHT, y=RIGHT))
    assert "nuclearity" not in result


def test_notes(save, tmp_path):
    gold = save("gold", x="(NS a_b c)")
    assert "cut elsewhere, in 'x'" in evaluate([save("ours", x="(NS a b_c)")], gold)["notes"][0]
    assert "not quite the gold text" in evaluate([save("ours", x="(NS d e)")], gold)["notes"][0]
    (tmp_path / "x.rs3").write_text(
        '<rst><segment id="1">a b</segment><segment id="2">c</segment></rst>'
    )
    assert "joined under one node in 'x'" in evaluate([gold], str(tmp_path / "x.rs3"))["notes"][0]


def test_the_command(save):
    app = typer.Typer()
    app.command()(command.evaluate)
    ours, gold = save("ours", **{"\x1b[2J": RIGHT}), save("gold", **{"\x1b[2J": "(NNN a b c)"})

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False, color=True).stdout

    assert json.loads(run(ours, gold, "--json"))["span"]["gold"] == 1
    assert (
        json.loads(run(ours, gold, "--json", "--binarize", "--by-characters"))["span"]["f1"] == 100
    )
    text = run(ours, ours, gold, "--against", gold, "--per-document")
    assert text.splitlines()[1].split() == ["Span", "66.7", "50.0", "100.0", "2", "4", "2"]
    assert "(100.0): -33.3" in text
    assert "\\x1b[2J" in text and "\x1b" not in text


def test_relations_are_scored_by_class(tmp_path):
    def save(name, shape, *relations):
        (tmp_path / name).write_bytes(write_trees([tree(shape, relations=relations)], "jsonl"))
        return str(tmp_path / name)

    gold = save(
        "gold.jsonl",
        "(NS a (SN b (NN c d)))",
        *(["span", "Elaboration-additional"], ["causal-cause", "span"], ["Same-Unit"] * 2),
    )
    ours = save(
        "ours.jsonl",
        "(NS a (NS b (NN c d)))",
        *(["span", "elaboration"], ["span", "causal"], ["joint"] * 2),
    )
    result = evaluate([ours], gold)
    measures = ("span", "nuclearity", "relation", "full")
    assert [result[name]["matched"] for name in measures] == [3, 2, 2, 1]
    assert {k: (c["matched"], c["predicted"], c["gold"]) for k, c in result["classes"].items()} == {
        "causal": (1, 1, 1),
        "elaboration": (1, 1, 1),
        "same-unit": (0, 0, 1),
        "joint": (0, 1, 0),
    }
    rows = [line.split()[:2] for line in describe(result).splitlines()]
    assert ["Full", "33.3"] in rows and ["causal", "100.0"] in rows


def test_a_repeated_id_is_refused_on_either_side(save, tmp_path):
    once = save("once", x=RIGHT)
    (twice := tmp_path / "twice.jsonl").write_text((tmp_path / "once.jsonl").read_text() * 2)
    for ours, gold in (once, str(twice)), (str(twice), once):
        with pytest.raises(RayemError, match="Two trees have the id 'x'"):
            evaluate([ours], gold)


@pytest.mark.parametrize("format", ["jsonl", "brackets"])
def test_trees_are_not_held_in_memory(tmp_path, format, monkeypatch):
    monkeypatch.setattr("rayem.core.statistics.DRAWS", 10)

    def peak(documents):
        path = tmp_path / f"{documents}.{format}"
        path.write_bytes(write_trees((replace(chain(40), id=k) for k in documents), format))
        tracemalloc.start()
        evaluate([str(path)], str(path))
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    _, few, many = (peak("abcdefghijklmnopqrstuvwxyz"[:count]) for count in (1, 6, 26))
    assert (many - few) / 20 < 8000  # a pair of these trees takes 20,000 bytes


@pytest.mark.parametrize("format", ["dis", "rs3", "rsd", "brackets", "jsonl"])
def test_fine_relations_are_scored_apart_and_by_confidence(tmp_path, format):
    def named(*names, **fields):
        return tree(
            "(NS a (NS b (NS c d)))",
            relations=[["span", name.partition("-")[0]] for name in names],
            fine_relations=[["span", name] for name in names],
            **fields,
        )

    ours = named("causal-result", "causal-cause", "mode-means", confidence=[0.3, 0.8, 0.9])
    gold = named("causal-cause", "Causal-cause", "purpose-goal")
    paths = [str(tmp_path / "ours.jsonl")], str(tmp_path / f"a.{format}")
    (tmp_path / "ours.jsonl").write_bytes(write_trees([ours], "jsonl"))
    (tmp_path / f"a.{format}").write_bytes(write_trees([gold], format))

    for least, causal in (0, (2, 2, 2)), (0.8, (1, 1, 2)):
        result = evaluate(*paths, min_confidence=least, binarize=True)
        assert (result["full"]["matched"], result["fine"]["matched"]) == (2, 1)
        assert tuple(result["classes"]["causal"].values())[:3] == causal
        cause = result["fine_relations"]["causal-cause"]
        assert (cause["precision"], cause["recall"]) == (100, 50)
        assert ("causal-result" in describe(result)) == (least == 0)
    with pytest.raises(RayemError, match="needs trees with confidence"):
        evaluate([paths[1]], paths[1], min_confidence=0.5)


def test_trees_with_only_classes_get_no_score_for_fine_relations(tmp_path):
    for name, relation in (("classes", "causal"), ("fine", "causal-cause")):
        found = tree("(NS a b)", relations=[["span", relation]])
        (tmp_path / f"{name}.jsonl").write_bytes(write_trees([found], "jsonl"))
    classes, fine = (str(tmp_path / f"{name}.jsonl") for name in ("classes", "fine"))
    result = evaluate([classes], fine)
    assert result["full"]["f1"] == 100
    assert not {"fine", "fine_relations"} & result.keys()
    assert evaluate([fine], fine)["fine"]["f1"] == evaluate([classes], classes)["fine"]["f1"] == 100
