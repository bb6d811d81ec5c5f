import numpy as np
import pytest

from rayem.core.batch import SENTENCE
from rayem.core.forest import NUCLEARITY, holds, preorder
from rayem.models.prior.cohesion import DECAYS
from rayem.models.prior.gaps import NO_SYNTAX, OTHER_SCHEME, UNIVERSAL, Gaps
from rayem.models.prior.nuclearity import nuclearity
from rayem.models.prior.prior import prior_trees
from rayem.models.prior.weights import cue_weights
from tests import synthetic
from tests.literal import to_spans


def test_every_sentence_is_a_node():
    batch = synthetic.batch([300, 20], sentence=0.2)
    edges = np.append(np.flatnonzero(batch.opens >= SENTENCE), len(batch.opens))
    wide = np.diff(edges) > 1
    assert holds(prior_trees(batch), edges[:-1][wide], edges[1:][wide]).all()


@pytest.mark.parametrize(
    ("relative", "main"), [("acl:relcl", "obj"), ("relcl", "dobj"), ("RC", "OA")]
)
def test_a_clause_joins_its_head_first_in_any_scheme(written, relative, main):
    text = f"dogs/5/nsubj | owned/1/{relative} here/2/{main} | often/5/advmod bark/0/root"
    assert to_spans(prior_trees(written(text))) == [(0, 3), (0, 2)]


def test_conjuncts_that_all_hang_on_the_first_branch_to_the_right(written):
    batch = written("eat/0/root it/1/obj | drink/1/conj | sing/1/conj | sleep/1/conj")
    assert to_spans(prior_trees(batch)) == [(0, 4), (1, 4), (2, 4)]


@pytest.mark.parametrize("text", ["a , | b ; | c , | d .", "甲 ， | 乙 ； | 丙 ， | 丁 。"])
def test_marks_stand_in_for_syntax(written, text):
    assert to_spans(prior_trees(written(text))) == [(0, 4), (0, 2), (2, 4)]


def test_headings_stand_over_their_sections(written):
    parts = ["#T", "a .", "##A", "b .", "###B", "c .", "d .", "##C", "##subtitle", "e ."]
    assert to_spans(prior_trees(written("\n\n".join(parts)))) == [
        *[(0, 10), (1, 10), (2, 10)],
        *[(2, 7), (3, 7), (4, 7), (5, 7)],
        *[(7, 10), (8, 10)],
    ]


def test_a_change_of_topic_splits_text_without_paragraphs(written):
    first, second = "Wheat harvest falls .\n" * 3, "Copper miners strike .\n" * 3
    assert {(0, 3), (3, 6)} <= set(to_spans(prior_trees(written(first + second))))


def test_cohesion_equals_its_definition():
    gaps = Gaps(synthetic.batch([30], vocabulary=20))
    n = len(gaps.sentences)
    sentence = np.repeat(np.arange(n), np.diff(gaps.sentence_tokens))
    stems = gaps.words.stems
    uses = np.minimum((stems[:, None] == stems).sum(1), n)
    weight = gaps.words.substance / 5 * np.log1p(n / uses) / np.log1p(n)
    for decay, found in zip(DECAYS, gaps.cohesion, strict=True):
        for k in range(1, n):
            links = 0
            for t in np.flatnonzero(sentence >= k):
                earlier = sentence[:t][stems[:t] == stems[t]]
                if len(earlier) and earlier[-1] < k:
                    links += weight[t] * decay ** (sentence[t] - earlier[-1] - 1)
            before = weight[sentence < k] @ decay ** (k - 1 - sentence[sentence < k])
            after = weight[sentence >= k] @ decay ** (sentence[sentence >= k] - k)
            assert found[k] ** 2 == pytest.approx(links / (np.sqrt(before * after) + 0.5), abs=1e-5)


def test_each_document_has_its_own_scheme(written):
    batch = written("a/0/root b/1/obl:tmod", "a/0/ROOT b/1/dobj", "a b")
    assert Gaps(batch).schemes.tolist() == [UNIVERSAL, OTHER_SCHEME, NO_SYNTAX]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("prices/2/nsubj rose/0/root | as/5/mark supply/5/nsubj fell/2/advcl", "NS"),
        ("if/3/mark supply/3/nsubj falls/5/advcl | prices/5/nsubj rise/0/root", "SN"),
        ("she/2/nsubj said/0/root | prices/4/nsubj rose/2/ccomp", "SN"),
        ("prices/2/nsubj rose/0/root | and/5/cc supply/5/nsubj fell/2/conj", "NN"),
        ("The minister said | that the prices of all goods rose .", "SN"),
        ("They sold the farm in the valley | which had flooded .", "NS"),
        ("Shr 12 cts vs 10 cts\n\nNet 5 mln vs 4 mln", "NN"),
        ("#Prices\n\nThey rose all through the year .", "SN"),
    ],
)
def test_nuclearity(written, text, expected):
    batch = written(text)
    assert NUCLEARITY[nuclearity(batch, prior_trees(batch), cue_weights())[1]] == expected


def test_nuclearity_is_the_same_in_any_batch():
    batch = synthetic.batch([1, 30, 2, 50])
    forest = prior_trees(batch)
    together = nuclearity(batch, forest, cue_weights())
    assert set(together[preorder(forest)[1]]) == {0, 1, 2}
    for k in np.arange(len(batch))[:, None]:
        rows = batch.edus_of(k)
        assert (
            nuclearity(batch.take(k), forest[rows], cue_weights())[1:] == together[rows][1:]
        ).all()
