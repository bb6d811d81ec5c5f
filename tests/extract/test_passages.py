import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rayem
from rayem.core.document import Edu
from rayem.core.errors import UsageError
from rayem.core.tree import Tree
from rayem.extract.passages import cut
from tests.trees import SAMPLE, chain, tree, trees

words = st.text("abc", min_size=1, max_size=9)


def texts(some, budget, size=len, overlap=0):
    return [passage.text for passage in cut(some, budget, size, overlap)]


def kept_whole(passages, start, end):
    return any(p.span[0] <= start and end <= p.span[1] for p in passages)


@given(trees(words), st.integers(1, 40))
def test_passages_cover_the_text_fit_the_budget_and_divide_no_node_that_fits(some, budget):
    passages = cut(some, budget, len)
    assert " ".join(p.text for p in passages) == some.root.text
    assert all(len(p.text) <= budget or p.span[1] - p.span[0] == 1 for p in passages)
    assert all(kept_whole(passages, n.start, n.end) for n in some.walk() if len(n.text) <= budget)


@given(trees(words), st.sets(st.integers(1, 8)), st.integers(1, 40), st.integers(0, 39))
def test_no_sentence_that_fits_is_cut_whatever_the_tree(some, starts, budget, overlap):
    overlap %= budget
    starts = sorted({0} | {start for start in starts if start < len(some.edus)})
    passages = cut(replace(some, sentences=starts), budget, len, overlap)

    def length(start, end):
        return len(" ".join(edu.text for edu in some.edus[start:end]))

    for start, end in zip(starts, [*starts[1:], len(some.edus)], strict=True):
        assert length(start, end) > budget or kept_whole(passages, start, end)
    assert all(len(p.text) <= budget or p.span[1] - p.span[0] == 1 for p in passages)
    edge = 0
    for start, end in (passage.span for passage in passages):
        assert start <= edge < end and length(start, edge) <= overlap
        edge = end
    assert edge == len(some.edus)


def test_passages_follow_the_tree_and_the_given_measure():
    left, right = tree("(NS (NS a_a b) c)"), tree("(NS a_a (NS b c))")
    assert texts(left, 3, lambda text: len(text.split())) == ["a a b", "c"]
    assert texts(right, 3, lambda text: len(text.split())) == ["a a", "b c"]


def test_an_overlap_repeats_whole_sentences():
    story = tree("(NN (NN A. B.) (NN (NN C. D.) (NN E. F.)))")
    assert texts(story, 9, overlap=3) == ["A. B.", "B. C. D.", "D. E. F."]


def test_passages_point_into_the_text():
    lines = (SAMPLE / "dev.jsonl").read_text().splitlines()
    for line, sample in zip(lines, rayem.read_trees(SAMPLE / "dev-trees.jsonl"), strict=True):
        passages, text = sample.passages(200, overlap=60), json.loads(line)["text"]
        assert len(passages) > 1
        assert all(text[p.start : p.end] == p.text for p in passages)


def test_a_wide_gap_counts_against_the_budget():
    spaced = Tree("a", "", [Edu("a", 0, 1), Edu("b", 50, 51)], [(0, 2)])
    assert [(p.start, p.end) for p in cut(spaced, 50, len)] == [(0, 1), (50, 51)]
    assert [(p.start, p.end) for p in cut(spaced, 51, len)] == [(0, 51)]


@pytest.mark.parametrize(
    "marks", [("# {}", "## {}"), ("= {} =", "= = {} = ="), ("{}\n===", "{}\n---"), ("{}", "{}")]
)
def test_a_passage_has_the_headings_above_it_and_never_ends_in_one(marks):
    title, section = (mark.format for mark in marks)
    body = "The boats stayed in the harbour."
    parts = [title("Storm"), body, section("In C#"), body, section("Inland"), body]
    edus, spans = list(map(Edu, parts)), [(k, 6) for k in range(5)]
    passages = cut(Tree("a", "", edus, spans, paragraphs=list(range(6))), 68, len)
    assert [(p.span, p.headings) for p in passages] == [
        ((0, 2), ("Storm",)),
        ((2, 4), ("Storm", "In C#")),
        ((4, 6), ("Storm", "Inland")),
    ]


@pytest.mark.parametrize(("budget", "overlap"), [(0, 0), (10, 10), (10, -1)])
def test_an_impossible_budget_is_refused(budget, overlap):
    with pytest.raises(UsageError, match="must be"):
        cut(tree("(X a b)"), budget, len, overlap)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_deep_tree(side):
    assert 45 < len(cut(chain(5001, side), 1000, len)) < 70
