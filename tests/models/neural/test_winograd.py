"""The convolution by minimal filtering has the sums of the plain one."""

import numpy as np
import pytest
import torch

from rayem.core.batch import offsets
from rayem.models.neural.small import DILATIONS
from rayem.models.neural.tensors import Tensors
from rayem.models.neural.winograd import GatedConvolution
from rayem.models.trainable import seeded


@pytest.mark.parametrize("dilation", DILATIONS)
@pytest.mark.parametrize("width", [2, 21, 96])
def test_sentences_of_every_length_get_the_plain_convolution(width, dilation):
    edges = offsets(np.random.default_rng(0).permutation(np.arange(1, 40)))
    with seeded(0), torch.no_grad():
        layer, x = torch.nn.Linear(3 * width, 2 * width), torch.randn(edges[-1], width)
        plain = Tensors(x.device, False).gated_convolution(layer, x, edges, dilation)
    fast = GatedConvolution(layer.weight.detach().numpy(), layer.bias.detach().numpy())
    np.testing.assert_allclose(fast(x.numpy(), edges, dilation), plain, atol=2e-5)
