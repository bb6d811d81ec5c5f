from dataclasses import replace

import pytest
from hypothesis import given

from rayem.core.errors import RayemError
from rayem.core.metric import Counts, all_counts, binarize
from rayem.storage.trees import load_trees
from tests.trees import tree, trees


def test_every_measure_on_a_worked_example():
    ours = tree("(NS (NS (SN a b) c) (NS d e))", sentences=[0, 2, 3], paragraphs=[0, 3])
    assert all_counts(ours, tree("(NSS (NS a b) c (NS d e))")) == {
        "span": Counts(3, 4, 3),
        "rst_parseval": Counts(8, 9, 8),
        "nuclearity": Counts(2, 4, 3),
        "segmentation": Counts(5, 5, 5),
        "sentence": Counts(2, 2, 2),
        "paragraph": Counts(0, 1, 0),
        "document": Counts(1, 1, 1),
        "above_sentences": Counts(1, 2, 1),
    }


def test_binarize_keeps_the_fine_relations():
    fine = [["context-background", "span", "causal-cause"]]
    wide = tree("(SNS a b c)", relations=[["context", "span", "causal"]], fine_relations=fine)
    binary = binarize(replace(wide, confidence=[0.5]))
    assert binary.fine_relations == [["context-background", "span"], ["span", "causal-cause"]]
    assert binary.root.confidence is None


def test_scores():
    counts = Counts(1, 2, 3) + Counts(2, 2, 3)
    assert (counts.precision, counts.recall, counts.f1, Counts().f1) == (75, 50, 60, 0)


def test_a_different_number_of_edus_names_the_document():
    with pytest.raises(RayemError, match="'wsj_1' has 2 EDUs, but its gold tree has 3"):
        all_counts(tree("(X a b)", "wsj_1"), tree("(X a b c)", "wsj_1"))


def test_by_characters_ignores_white_space():
    ours, gold = (
        tree("(NS (NS It_rained, so) we_didn't_go.)"),
        tree("(NS It_rained_, so_we_did_n't_go_.)"),
    )
    counts = all_counts(ours, gold, by_characters=True)
    assert (counts["span"], counts["segmentation"]) == (Counts(1, 2, 1), Counts(2, 3, 2))


def test_by_characters_bridges_small_differences_and_refuses_another_text():
    a, b, c = "The_harbour_was_closed", "because_a_storm_was_coming", "and_the_boats_stayed_in."
    gold = tree(f"(NS (NS {a} ``{b}'') {c})")
    ours = tree(f'(SN By_Ann (NS (NS {a} "{b}") {c}))')
    counts = all_counts(ours, gold, by_characters=True)
    assert counts["segmentation"].predicted == 4
    assert (counts["span"], counts["segmentation"].matched) == (Counts(2, 3, 2), 3)
    with pytest.raises(RayemError, match="shares only"):
        all_counts(tree(f"(NS {a} something_else_entirely)"), gold, by_characters=True)


def test_binarize_branches_right():
    assert binarize(tree("(SNS a b (NNN c d e))")) == tree("(SN a (NS b (NN c (NN d e))))")


@given(trees(satellites=3))
def test_binarize_keeps_every_span_and_makes_a_binary_tree(wide):
    binary = binarize(wide)
    assert set(wide.spans) <= set(binary.spans)
    assert {len(node.children) for node in binary.walk()} <= {0, 2}
    assert binarize(binary) == binary


def test_binarize_gives_gums_own_binary_trees(treebanks):
    wide, binary = (load_trees(treebanks / "gum/dev" / name) for name in ("dis-nary", "dis-binary"))
    ours = [(t.spans, t.nuclearity, t.relations) for t in map(binarize, wide)]
    assert ours == [(t.spans, t.nuclearity, t.relations) for t in binary]
