from dataclasses import replace

import pytest

from rayem import RayemError
from tests.extract.written_trees import tree_and_text


def found(brackets):
    tree, text = tree_and_text(brackets)
    rows = tree.causes_table().to_pylist()
    for row in rows:
        for name in ("cause", "effect", "attribution", "sentence"):
            whole = row[name] and text[row[f"{name}_start"] : row[f"{name}_end"]]
            assert not whole or (whole[:3], whole[-3:]) == (row[name][:3], row[name][-3:])
    return [(row["cause"], row["effect"], row["attribution"]) for row in rows]


def test_a_cause_and_a_result_give_the_same_way_round():
    assert found("(NS:cause [The road shut] [as the river rose.])") == [
        ("as the river rose.", "The road shut", None)
    ]
    assert found("(NS:result [The river rose,] [shutting the road.])") == [
        ("The river rose,", "shutting the road.", None)
    ]


def test_the_nearest_source_above_both_claims_it():
    link = "(NS:cause [the road shut] [as the river rose.])"
    [row] = found(f"(SN:said [The Post wrote] (SN:said [that officials said] {link}))")
    assert row[2] == "that officials said"
    assert found(f"(SN:unsaid [Officials never claimed] {link})")[0][2] == "Officials never claimed"
    assert found(f"(SN:said [I think] {link})")[0][2] is None
    only_effect = "(NS:cause (SN:said [Officials said] [the road shut]) [as voters had asked.])"
    assert found(only_effect)[0][2] is None


def test_a_cause_later_in_a_quotation_is_its_speakers():
    brackets = """(NN:and (NS:said [“We did all we could,”] [Roe said.])
        (NS:cause [“The road shut] [as the river rose.”]))"""
    tree, _ = tree_and_text(brackets)
    [row] = tree.causes_table().to_pylist()
    assert (row["attribution"], row["sentence"]) == (
        "Roe said.",
        "“The road shut as the river rose.”",
    )


@pytest.mark.parametrize(
    "brackets, attribution",
    [
        ("(NN:same (NS:cause [The road,] [as the river rose,]) [was shut.])", None),
        (
            "(NN:same (NS:said [The road,] [Roe said,]) "
            "(NS:cause [was shut.] [as the river rose,]))",
            "Roe said,",
        ),
    ],
)
def test_an_interrupted_clause_is_whole(brackets, attribution):
    assert found(brackets) == [("as the river rose,", "The road, was shut.", attribution)]


def test_a_class_alone_gives_no_direction():
    tree, _ = tree_and_text("(NS:cause [The road shut] [as the river rose.])")
    with pytest.raises(RayemError, match="no direction"):
        replace(tree, fine_relations=None).causes_table()


@pytest.mark.parametrize(
    "brackets",
    [
        "(NS:cause (NS:said [The harvest failed,] [the union said,]) [because it froze.])",
        "(SN:said [The harvest, the union said,] (NS:cause [failed,] [because it froze.]))",
        "(NS:cause [The harvest failed,] (NS:more [because it froze,] [the union said.]))",
    ],
)
def test_a_tag_in_the_sentence_is_the_source_and_no_part_of_either_side(brackets):
    [(cause, effect, source)] = found(brackets)
    sides = [text.replace(",", "").rstrip(".") for text in (cause, effect, source)]
    assert sides == ["because it froze", "The harvest failed", "the union said"]
