import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rayem.core.batch import SENTENCE
from rayem.core.forest import from_spans, nodes
from rayem.decode.charts import bounded_charts, cells, charts
from rayem.decode.cky import best_trees
from rayem.decode.heights import from_heights
from rayem.decode.marginals import span_marginals
from tests import literal, synthetic
from tests.literal import to_spans

cases = given(st.lists(st.integers(1, 7), min_size=1, max_size=3), st.integers(0, 10_000))


def by_span(allowed, values):
    spans = cells(allowed)
    return dict(zip(zip(spans.start, spans.end, strict=True), values, strict=True))


@cases
def test_marginals_equal_a_sum_over_all_trees(sizes, seed):
    batch = synthetic.batch(sizes, seed)
    allowed = charts(batch.opens, sentences=False, paragraphs=False)
    scores = np.random.default_rng(seed).normal(size=(2, len(cells(allowed).start)))
    found, left, right = (by_span(allowed, v) for v in (span_marginals(*scores, allowed), *scores))
    for first, size in zip(batch.document_edus.tolist(), sizes, strict=False):
        expected = {}
        for tree in literal.all_trees(0, size):
            marginal = 1.0
            for i, k, j in np.transpose(nodes(from_spans(tree, size))) + first:
                odds = {m: np.exp(left[i, m] + right[m, j]) for m in range(i + 1, j)}
                marginal *= odds[k] / sum(odds.values())
            for i, j in tree:
                expected[first + i, first + j] = expected.get((first + i, first + j), 0) + marginal
        assert {span: found[span] for span in expected} == pytest.approx(expected, abs=1e-3)


@cases
def test_the_best_trees_from_given_scores_equal_enumeration(sizes, seed):
    documents, batch = synthetic.documents(sizes, seed), synthetic.batch(sizes, seed)
    allowed = charts(batch.opens, paragraphs=False)
    values = np.random.default_rng(seed).integers(9, size=len(cells(allowed).start)).astype("f")
    found = literal.trees_of(best_trees(values, allowed, batch.opens), batch)
    score = by_span(allowed, np.where(cells(allowed).width > 1, values, np.nan))
    score |= {s: v for s, v in by_span(allowed, values).items() if np.isnan(score[s])}
    for document, first, n, tree in zip(documents, batch.document_edus, sizes, found, strict=False):
        legal = [t for t in literal.all_trees(0, n) if literal.respects(t, document.sentences, n)]
        totals = {t: sum(score[first + i, first + j] for i, j in t) for t in legal}
        assert totals[tuple(tree)] == max(totals.values())


@pytest.mark.parametrize("sentence", [0.02, 0.5, 1])
def test_bounded_charts_and_the_fixed_nodes_make_one_tree(sentence):
    batch, rng = synthetic.batch([1, 200, 9], sentence=sentence), np.random.default_rng(0)
    outline = from_heights(rng.random(210) + (batch.opens >= SENTENCE), batch.opens)
    allowed, fixed = bounded_charts(batch.opens, outline, 12)
    assert fixed.any() and 6 < allowed.units.max() <= 12
    found = best_trees(rng.random(len(cells(allowed).start), "f"), allowed, batch.opens)
    forest = np.where(fixed[:, None], outline, found)
    assert (forest != outline).any()
    for tree in np.split(forest, batch.document_edus[1:-1]):
        assert (from_spans(to_spans(tree), len(tree)) == tree).all()
