import pytest
import torch
from torch import nn

from rayem.models.neural import avx2
from rayem.models.neural.int8 import _Matrix, quantise
from rayem.models.trainable import seeded


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("width, large", [(96, (..., 5)), (24, (0, 3))], ids=["column", "row"])
@torch.no_grad()
def test_very_large_inputs_cost_the_others_little_precision(width, large, bias):
    with seeded(0):
        model = nn.Sequential(nn.Linear(48, width, bias=bias)).requires_grad_(False)
        example, x = torch.randn(2, 1, 40, 48)
    for each in (example, x):
        each[large] += 300
    expected = model(x)
    quantise(model, lambda: model(example))
    assert 0 < (model(x) - expected)[0, 4:].abs().mean() < 0.05


@pytest.mark.skipif(not avx2.suits(32, 128), reason="this CPU has no AVX2, or something faster")
@pytest.mark.parametrize("kind", ["random", "aligned", "opposed"])
def test_sums_in_16_bits_are_those_of_onednn_even_where_all_products_agree(kind, monkeypatch):
    with seeded(0):
        weight, x = torch.randn(32, 128), torch.randn(7, 128)
    if kind != "random":
        weight = weight.sign()
        x = weight[:7] * (1 if kind == "aligned" else -1)
    own = _Matrix(weight).times(x)
    monkeypatch.setattr(avx2, "suits", lambda *shape: False)
    assert torch.equal(own, _Matrix(weight).times(x))
    assert torch.allclose(own, x @ weight.T, rtol=0.03, atol=0.8)
