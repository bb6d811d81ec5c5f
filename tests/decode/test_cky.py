import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rayem.core.batch import DOCUMENT, EDU
from rayem.core.forest import from_spans, holds, nodes
from rayem.decode import cky
from rayem.decode.charts import cells, charts
from rayem.decode.heights import from_heights
from rayem.models.paper.decoder import Bonuses, decode
from tests import literal, synthetic
from tests.literal import to_spans
from tests.tiny_models import scorer_of

seeds = st.integers(0, 10_000)


def best_tree(scores):
    """The best tree of one document, whose span [i, j) scores `scores[i, j]`."""
    opens = np.array([DOCUMENT] + [EDU] * (len(scores) - 2))
    spans = cells(charts(opens))
    return cky.best_trees(scores[spans.start, spans.end], charts(opens), opens)


@given(st.integers(2, 8), seeds, st.sampled_from([1, 2, 1000]))
def test_best_tree_is_the_first_best_of_all_trees(n, seed, levels):
    scores = np.random.default_rng(seed).integers(levels, size=(n + 1, n + 1)).astype(np.float32)
    best = max(literal.all_trees(0, n), key=lambda tree: sum(scores[span] for span in tree))
    assert to_spans(best_tree(scores)) == list(best)


@pytest.mark.parametrize("n", [15, 16, 17, 18, 19, 20, 35, 83, 170])
def test_charts_wider_than_a_vector_reach_the_best_score(n):
    scores = np.random.default_rng(n).integers(-50, 50, (n + 1, n + 1)).astype(np.float32)
    c = {(i, i + 1): 0 for i in range(n)}
    for width in range(2, n + 1):
        for i, j in ((i, i + width) for i in range(n - width + 1)):
            c[i, j] = scores[i, j] + max(c[i, k] + c[k, j] for k in range(i + 1, j))
    assert sum(scores[span] for span in to_spans(best_tree(scores))) == c[0, n]


@given(st.lists(st.integers(1, 8), min_size=1, max_size=3), seeds, *[st.booleans()] * 4)
def test_decoding_equals_enumeration(sizes, seed, sentences, paragraphs, margin, biased):
    """Whole numbers make ties common and sums exact: 840 divides by every width."""
    documents, batch = synthetic.documents(sizes, seed), synthetic.batch(sizes, seed)
    rng, edus = np.random.default_rng(seed), sum(sizes)
    g, bias, weight = (
        rng.integers(-2, 3, shape).astype(np.float32) for shape in ((edus + len(sizes), 3), 3, 3)
    )
    weight *= 35 if biased else 1
    positive, locality = from_heights(rng.random(edus), batch.opens), 840 * biased
    allowed = charts(batch.opens, sentences=sentences, paragraphs=paragraphs)
    bonuses = Bonuses(float(locality), positive, -1.0 * margin)
    forest = decode(scorer_of(bias, weight), torch.tensor(g), batch.opens, allowed, bonuses)
    found = literal.trees_of(forest, batch)

    for d, document in enumerate(documents):
        n, own = sizes[d], g[batch.document_edus[d] + d :]
        avoided = literal.trees_of(positive, batch)[d]
        score = {
            (i, j): weight @ np.maximum(own[j] - own[i] + bias, 0)
            + locality / (j - i)
            + (margin and (i, j) not in avoided)
            for i in range(n)
            for j in range(i + 2, n + 1)
        }
        legal = [
            tree
            for tree in literal.all_trees(0, n)
            if (not sentences or literal.respects(tree, document.sentences, n))
            and (not paragraphs or literal.respects(tree, document.paragraphs, n))
        ]
        assert found[d] == list(max(legal, key=lambda tree: sum(map(score.get, tree))))


@given(st.lists(st.integers(1, 12), min_size=1, max_size=4), seeds)
def test_a_forest_holds_exactly_its_spans(sizes, seed):
    batch = synthetic.batch(sizes, seed)
    forest = from_heights(np.random.default_rng(seed).integers(3, size=sum(sizes)), batch.opens)
    start, _, end = nodes(forest)
    i, j = np.triu_indices(sum(sizes) + 1, 2)
    found = holds(forest, i, j)
    assert set(zip(i[found], j[found], strict=True)) == set(zip(start, end, strict=True))
    trees = zip(literal.trees_of(forest, batch), sizes, strict=True)
    assert np.array_equal(np.concatenate([from_spans(*tree) for tree in trees]), forest)


def test_wide_nodes_branch_right_and_bad_spans_are_refused():
    assert to_spans(from_spans([(0, 2)], 5)) == [(0, 5), (0, 2), (2, 5), (3, 5)]
    for spans in ([(0, 2), (1, 3)], [(2, 9)], [(2, 2)]):
        with pytest.raises(ValueError, match="span"):
            from_spans(spans, 4)
