"""Relations and main statements."""

import pytest

import rayem
from rayem.core.document import Edu
from rayem.extract.rows import Extraction
from tests.extract.written_trees import tree_and_text

TEXT = "Mill shuts\r\n\r\nThe mill closed  because the\nriver rose.\tShe said\nthat it will open."


def test_a_rows_offsets_cut_exactly_its_text_out_of_the_input(tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    rayem.prepare(tmp_path / "a.txt", tmp_path / "corpus", annotator="rules")
    for name in ("a.txt", "corpus"):
        rayem.parse(tmp_path / name, tmp_path / f"{name}-trees")
        [tree] = rayem.read_trees(tmp_path / f"{name}-trees")
        rows = tree.relations_table().to_pylist()
        assert len(rows) == len(tree.edus) - 1 > 2
        for row, side in ((row, side) for row in rows for side in ("nucleus", "satellite")):
            assert TEXT[row[f"{side}_start"] : row[f"{side}_end"]] == row[side]


def test_relations_are_filtered_by_name_confidence_and_phrase():
    tree = rayem.Tree(
        "a", "", [Edu(text) for text in ("It shut", "as it flooded,", "and burned", "and fell.")],
        [(0, 4), (1, 4)], ["NS", "NNN"], [["span", "causal"], ["joint"] * 3],
        fine_relations=[["span", "causal-cause"], ["joint-list"] * 3], confidence=[0.9, 0.4],
    )  # fmt: skip

    def satellites(*names, **filters):
        return tree.relations_table(*names, **filters)["satellite"].to_pylist()

    cause = ["as it flooded, and burned and fell."]
    assert (
        satellites("causal")
        == satellites("Causal-cause")
        == satellites(min_confidence=0.5)
        == cause
    )
    assert satellites("joint") == ["and burned", "and fell."]
    assert satellites("joint", contains="IT  flooded") == ["and burned"]
    assert satellites("causal-result") == []


def test_the_main_statement_is_a_whole_sentence_and_no_headline_caption_or_dateline():
    texts = [
        "Mill shuts",
        "The mill in May. Photo: Ann Roe",
        "LEEDS (AP) —",
        "The mill closed",
        "as it flooded.",
    ]
    tree = rayem.Tree(
        "a", "", list(map(Edu, texts)), [(k, 5) for k in range(4)], ["NS"] * 4,
        sentences=[0, 1, 2, 3], paragraphs=[0, 1, 2],
    )  # fmt: skip
    assert tree.main_statement() == "The mill closed as it flooded."


@pytest.mark.parametrize(
    "opening, confidence, main", [(11, 0.2, 0), (10, 0.2, 10), (11, 0.5, 11), (11, None, 11)]
)
def test_a_long_opening_is_passed_over_only_at_a_node_that_is_likely_right(
    opening, confidence, main
):
    edus = [Edu(f"This is sentence {k}.") for k in range(opening + 1)]
    spans = [(0, end) for end in range(opening + 1, 1, -1)]
    tree = rayem.Tree(
        "a", "", edus, spans, ["SN"] + ["NS"] * (opening - 1),
        confidence=confidence and [confidence] * opening, sentences=list(range(opening + 1)),
    )  # fmt: skip
    assert tree.main_statement() == f"This is sentence {main}."


def test_confidence_is_null_for_a_model_without_probabilities():
    assert all(0 < each < 1 for each in rayem.load().parse(TEXT).confidence)
    assert rayem.load(baseline="prior", annotator="rules").parse(TEXT).confidence is None


def test_the_main_statement_is_as_sure_as_the_least_sure_node_above_it():
    tree, _ = tree_and_text(
        "(NS:more (NS:more (NS:cause [The mill shut] [as it flooded.]) [It is old.]) "
        "(NN:and [Sales fell.] [Rents rose.]))"
    )
    tree.confidence = [0.7, 0.5, 0.1, 0.2]
    [row] = Extraction(main=True).rows(tree)
    assert (row["text"], row["confidence"]) == ("The mill shut as it flooded.", 0.5)
