import pytest
from hypothesis import given
from hypothesis import strategies as st

from rayem.core.document import Edu
from rayem.core.errors import UsageError
from rayem.core.text import printable
from rayem.core.tree import Tree
from tests.trees import SAMPLE, chain, read, tree, trees

words = st.text("abc", min_size=1, max_size=9)


def test_walking():
    nodes = tree("(SN title (NNN a b c))", paragraphs=[0, 1]).walk()
    assert [(n.text, n.role, n.nuclearity, n.depth, len(n.children)) for n in nodes][:4] == [
        ("title\n\na b c", None, "SN", 0, 2),
        ("title", "S", None, 1, 0),
        ("a b c", "N", "NNN", 1, 3),
        ("a", "N", None, 2, 0),
    ]


def test_no_space_is_put_where_the_text_had_none():
    assert Tree("a", "", [Edu("雨，", 0, 2), Edu("停。", 2, 4)], [(0, 2)]).root.text == "雨，停。"


@given(trees(words), st.integers(1, 40))
def test_passages_cover_the_text_fit_the_budget_and_keep_whole_what_fits(some, budget):
    passages = some.passages(budget)
    assert " ".join(p.text for p in passages) == some.root.text
    assert all(len(p.text) <= budget or p.span[1] - p.span[0] == 1 for p in passages)
    for node in some.walk():
        if len(node.text) <= budget:
            assert any(p.span[0] <= node.start and node.end <= p.span[1] for p in passages)


def test_passages_follow_the_tree_and_the_given_measure():
    left, right = tree("(NS (NS a_a b) c)"), tree("(NS a_a (NS b c))")
    assert [p.text for p in left.passages(3, lambda text: len(text.split()))] == ["a a b", "c"]
    assert [p.text for p in right.passages(3, lambda text: len(text.split()))] == ["a a", "b c"]


def test_passages_point_into_the_text():
    import json

    lines = (SAMPLE / "dev.jsonl").read_text().splitlines()
    samples = read((SAMPLE / "dev-trees.jsonl").read_bytes(), "a.jsonl")
    for line, sample in zip(lines, samples, strict=True):
        passages, text = sample.passages(200), json.loads(line)["text"]
        assert len(passages) > 1
        assert all(text[p.start : p.end] == p.text for p in passages)


def test_a_wide_gap_counts_against_the_budget():
    spaced = Tree("a", "", [Edu("a", 0, 1), Edu("b", 50, 51)], [(0, 2)])
    assert [(p.start, p.end) for p in spaced.passages(50)] == [(0, 1), (50, 51)]
    assert [(p.start, p.end) for p in spaced.passages(51)] == [(0, 51)]


def test_a_summary_grows_from_the_nuclei():
    story = tree("(NS (NN (SN a b) (NS c d)) (NS e f))")
    picked = ["".join(edu.text for edu in story.summary(budget)) for budget in range(1, 7)]
    assert picked == ["b", "bc", "bce", "abce", "abcde", "abcdef"]


def test_a_satellite_does_not_come_without_its_nucleus():
    assert tree("(NS (NS a b) (NS much_too_long d))").summary(3) == [Edu("a"), Edu("b")]


def test_what_cannot_be_done_is_refused():
    with pytest.raises(UsageError, match="no nuclearity"):
        tree("(X a b)").summary(5)
    with pytest.raises(UsageError, match="at least 1"):
        tree("(X a b)").passages(0)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_deep_tree(side):
    deep = chain(5001, side)
    assert max(node.depth for node in deep.walk()) == 5000
    assert 45 < len(deep.passages(1000)) < 55
    highest = 5000 if side == "left" else 1
    assert deep.summary(15) == [deep.edus[0], deep.edus[highest]]


def test_printable():
    assert printable("a\x1b[2J\x9b\u202eb\nعربي\u200d é") == "a\\x1b[2J\\x9b\\u202eb عربي\u200d é"
