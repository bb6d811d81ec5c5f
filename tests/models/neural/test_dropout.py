import pytest
import torch

from rayem.models.neural.tensors import dropout
from rayem.models.trainable import seeded


@pytest.mark.parametrize("share", [0, 0.08, 0.5, 0.9])
def test_each_place_loses_its_share_and_the_mean_is_kept(share):
    with seeded(0):
        kept = dropout(torch.ones(20_001, 4), share)
    assert (kept == 0).float().mean(0) == pytest.approx([share] * 4, abs=0.01)
    assert kept.max() == pytest.approx(1 / (1 - share))
