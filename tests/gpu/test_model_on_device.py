import numpy as np
import pytest
import torch

from tests import synthetic
from tests.tiny_models import gradient, small_model

SIZES = [1, 30, 7, 2, 55, 18]


def test_a_gpu_parses_like_a_cpu(cuda):
    model = small_model()
    batch = synthetic.batch(SIZES * 20)
    expected = model.spans(batch)
    assert (model.to(cuda).spans(batch) == expected).all(1).mean() > 0.98


def test_a_gpu_gives_the_gradient_of_a_cpu(cuda):
    model = small_model(label_dropout=0, mlp_dropout=0, hard_negative=False)
    batch = synthetic.batch(SIZES)
    positive = model.spans(batch)
    expected = gradient(model, batch, positive, [0]).dense
    found = gradient(model.to(cuda), batch, positive, [0]).dense.cpu()
    assert (found - expected)[:-1].norm() < 0.02 * expected[:-1].norm()


def test_plain_torch_scores_like_the_fused_scorer(device):
    model = small_model()
    g = torch.randn(9, 10, generator=torch.Generator().manual_seed(0))
    i, j = np.triu_indices(9, 1)
    expected = model.scorer.eval()(g, i, j)
    found = model.scorer.to(device).plain(g.to(device), i, j, 0.0)
    torch.testing.assert_close(found.cpu(), expected, atol=1e-4, rtol=1e-4)


def test_running_out_of_memory_splits_the_batch(device, monkeypatch):
    model = small_model(label_dropout=0, mlp_dropout=0, negatives=1)
    batch, read = synthetic.batch(SIZES), model.to(device).encode
    trees = model.spans(batch)
    whole = gradient(model, batch, trees, [0]).dense

    def cramped(batch):
        if len(batch.opens) > 56:
            raise torch.OutOfMemoryError
        return read(batch)

    monkeypatch.setattr(model, "encode", cramped)
    assert np.array_equal(model.spans(batch), trees)
    assert (gradient(model, batch, trees, [0]).dense - whole).norm() < 0.01 * whole.norm()
    with pytest.raises(torch.OutOfMemoryError):
        model.spans(synthetic.batch([57]))


def test_a_card_that_is_really_full_splits_the_batch(cuda):
    model = small_model(edu_width=300, lstm_width=125)
    batch = synthetic.batch([100] * 40).take(np.arange(2000) % 40)
    expected = model.to(cuda).spans(batch)
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(4e8 / torch.cuda.mem_get_info()[1])
    try:
        found = model.spans(batch)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > 0
    assert (found == expected).all(1).mean() > 0.98
