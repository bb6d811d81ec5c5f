from dataclasses import replace

import pytest

import rayem
from rayem.core.document import Edu
from rayem.extract.sentences import count_words
from rayem.extract.summary import summarize
from tests.trees import SAMPLE, chain, tree


def story(shape, *texts, **fields):
    return replace(tree(shape, **fields), edus=list(map(Edu, texts)))


def summary(some, words):
    return [sentence.text for sentence in summarize(some, words, count_words)]


@pytest.mark.parametrize("budget", [25, 50, 1000])
def test_a_summary_is_whole_sentences_and_opens_with_the_first(budget):
    for sample in rayem.read_trees(SAMPLE / "dev-trees.jsonl"):
        picked = [sample.edus.index(edu) for edu in sample.summary(budget, count_words)]
        assert picked == sorted(picked) and picked[0] == sample.sentences[1]  # after the title
        assert sum(count_words(sample.edus[k].text) for k in picked) <= budget
        edges = {*sample.sentences, len(sample.edus)}
        assert all({k - 1} & {*picked} or k in edges for k in picked)
        assert all({k + 1} & {*picked} or k + 1 in edges for k in picked)


def test_a_budget_in_characters_counts_the_spaces_between_sentences():
    short = story("(NS a b)", "The mill shut.", "It is sad.")
    assert [len(summarize(short, budget, len)) for budget in (9, 24, 25)] == [0, 1, 2]


@pytest.mark.parametrize(("roles", "nucleus"), [("NS", -2), ("SN", -1)])
def test_of_two_like_sentences_late_in_the_text_the_nucleus_is_taken(roles, nucleus):
    texts = ["The mill has closed.", *["This one is far too long to be taken."] * 30]
    texts += ["Orders dried quickly.", "Prices climbed steeply."]
    late = story(f"(NS a (NN ({'N' * 30}{' b' * 30}) ({roles} c d)))", *texts)
    assert summary(late, 7) == [texts[0], texts[nucleus]]


def test_the_documents_own_words_count_and_repeats_do_not():
    texts = ["The mill has closed."] * 2 + ["Swans flew past.", *["Workers lost wages."] * 2]
    assert summary(story("(NNNNN a b c d e)", *texts), 8) == [texts[0], texts[3]]


def test_a_quotation_never_comes_without_its_speaker():
    texts = ["The mill has closed.", "“It is over.", "All of it.", "We go,” he said."]
    texts += ['"Shame on them."', "“No,” Ann said.", "Bob said."]
    assert summary(story("(NNNNNNN a b c d e f g)", *texts), 100) == [texts[0], texts[5]]


LONG = "The old mill on the river", "(built in 1840)", "closed on Monday,"


@pytest.mark.parametrize(
    ("ending", "relation", "expected"),
    [
        ("which shocked the town.", "evaluation", ["The old mill on the river closed on Monday."]),
        ("the owner said today.", "attribution", []),
        ("after the owner said so.", "attribution", []),
        ("which was sad, stays shut.", "elaboration", []),
    ],
)
def test_a_sentence_over_the_budget_loses_only_what_it_can_spare(ending, relation, expected):
    names = [["span", relation], ["same-unit"] * 2, ["span", "elaboration"]]
    long = story("(NS (NN (NS a b) c) d)", *LONG, ending, relations=names)
    assert summary(long, 10) == expected
    assert summary(long, 20) == [" ".join([*LONG, ending])]


def test_chinese_is_counted_by_characters():
    assert summary(story("(NS a b)", "工厂关闭了。", "工人们都回家去了。"), 8) == ["工厂关闭了。"]


def test_a_deep_tree_without_punctuation():
    assert summary(replace(chain(5001), sentences=list(range(5001))), 2) == ["unit 0"]
