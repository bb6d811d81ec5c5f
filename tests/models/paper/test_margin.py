from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from rayem.core.batch import DOCUMENT
from rayem.decode.heights import from_heights
from rayem.models.paper import encoder, margin, scorer
from rayem.models.paper import matmul as products
from rayem.models.paper.negatives import random_trees
from rayem.training.shards import cut_long, restrict
from tests import literal, synthetic
from tests.literal import to_spans
from tests.tiny_models import gradient, small_model

cases = given(st.lists(st.integers(1, 9), min_size=1, max_size=8), st.integers(0, 1000))


@pytest.fixture(scope="class", params=["intel", "amd", "gpu"])
def path(request):
    """The code that each kind of processor takes, all of it run on this one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(products, "BY_NUMPY", request.param == "amd")
        if request.param == "gpu":
            patch.setattr(encoder.Encoder, "_compiled", encoder.Encoder._on_a_grid)
        yield


@cases
@settings(max_examples=10)
def test_loss_and_gradients_equal_the_papers_equations(path, sizes, seed):
    model = small_model(seed=seed, negatives=4, lstm_width=19)
    documents, batch = synthetic.documents([*sizes, 5], seed), synthetic.batch([*sizes, 5], seed)
    rng = np.random.default_rng(seed)
    positive = from_heights(rng.random(len(batch.opens)), batch.opens)
    g = model.eval().encode(batch)
    negatives = model.negatives(batch, g, positive, rng)
    fast = margin.margin_loss(model.scorer, g, batch.document_edus, positive, negatives)

    trees = zip(*(literal.trees_of(f, batch) for f in (positive, *negatives)), strict=True)
    slow = sum(
        literal.margin_loss(literal.span_scorer(model, document), own[0], own[1:])
        for document, own in zip(documents, trees, strict=True)
    )
    torch.testing.assert_close(fast, slow, atol=1e-3, rtol=1e-4)
    gradients = [torch.autograd.grad(loss, list(model.parameters())) for loss in (fast, slow)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("run", [12, 2000])
def test_span_scores_equal_the_papers_however_documents_are_packed(path, run, monkeypatch):
    monkeypatch.setitem(encoder.RUN_EDUS, "cpu", run)
    sizes = [3, 14, 1, 2, 6, 2, 4, 1, 5]
    model, batch = small_model(lstm_width=19).eval(), synthetic.batch(sizes)
    g = model.encode(batch)
    for d, document in enumerate(synthetic.documents(sizes)):
        i, j = np.triu_indices(sizes[d] + 1, 1)
        slow = torch.stack(list(map(literal.span_scorer(model, document), i, j)))
        base = batch.document_edus[d] + d
        torch.testing.assert_close(model.scorer(g, i + base, j + base), slow, atol=1e-4, rtol=1e-4)


def test_fused_dropout_equals_a_mask():
    spans = scorer.SpanScorer(40, 0.4).train()
    g = torch.randn(30, 40, requires_grad=True)
    i, j = np.triu_indices(30, 1)
    torch.manual_seed(0)
    fast = spans(g, i, j)
    torch.manual_seed(0)
    pool, at = scorer.masks(len(i), 40, 0.4)
    kept = torch.tensor(pool[at[:, None] + np.arange(40)] > 0)
    slow = ((g[j] - g[i] + spans.bias).relu() * kept / 0.6) @ spans.weight
    assert kept.float().mean() == pytest.approx(0.6, abs=0.02)
    both = [
        (s, *torch.autograd.grad(s.square().sum(), [g, *spans.parameters()])) for s in (fast, slow)
    ]
    torch.testing.assert_close(*both, atol=1e-3, rtol=1e-3)


def test_the_hard_negative_is_the_best_under_the_margin_with_paragraphs_off():
    model = small_model()
    for seed in range(8):
        [document], batch = synthetic.documents([7], seed), synthetic.batch([7], seed)
        positive = model.spans(batch)
        [hard, *others] = model.negatives(
            batch, model.encode(batch), positive, np.random.default_rng(0)
        )
        score, own = literal.span_scorer(model, document), to_spans(positive)
        values = {
            (i, j): score(i, j).item() + 10 / (j - i) + ((i, j) not in own)
            for i in range(7)
            for j in range(i + 2, 8)
        }
        legal = [t for t in literal.all_trees(0, 7) if literal.respects(t, document.sentences, 7)]
        assert to_spans(hard) == list(max(legal, key=lambda tree: sum(map(values.get, tree))))
        assert len(others) == 31


@pytest.mark.parametrize("unbounded", [0.0, 0.4, 1.0])
def test_random_negatives_merge_a_random_adjacent_pair(unbounded):
    """Of the six orders of closing three gaps, two give the balanced tree."""
    opens, edges = np.array([DOCUMENT, 0, 1, 0], np.int8), np.array([0, 4])
    trees = random_trees(opens, edges, 6000, unbounded, np.random.default_rng(0))
    counts = Counter(tuple(to_spans(tree)) for tree in trees)
    assert counts.keys() <= set(literal.all_trees(0, 4))
    for tree in literal.all_trees(0, 4):
        expected = 1 - unbounded * 4 / 6 if tree == ((0, 4), (0, 2), (2, 4)) else unbounded / 6
        assert counts[tree] / 6000 == pytest.approx(expected, abs=0.02)


def test_a_gradient_depends_on_its_key_alone():
    model = small_model()
    batch = synthetic.batch([9, 4])
    positive = model.spans(batch)
    first, other, again = (gradient(model, batch, positive, [k]).dense for k in (1, 2, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_long_documents_are_cut_at_their_strongest_boundaries():
    batch = synthetic.batch([5, 300])
    cut = cut_long(batch, 60)
    assert np.diff(cut.document_edus).max() <= 60
    assert (batch.opens[cut.document_edus[:-1]] >= 2).all()
    forest = from_heights(batch.opens.astype(float), batch.opens)
    expected = from_heights(cut.opens.astype(float), cut.opens)
    assert np.array_equal(restrict(forest, cut.opens), expected)
