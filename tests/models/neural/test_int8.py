import pytest
import torch
from torch import nn

from rayem.models.neural.int8 import quantise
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
    assert 0 < (model(x) - expected)[0, 4:].abs().mean() < 0.04
