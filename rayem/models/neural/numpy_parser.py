"""A stored model with the small encoder, as a parser that needs no torch.

It computes in float32, so that a parse has the trees that training scored.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import safetensors.numpy

from rayem.core.batch import Floats
from rayem.core.settings import part_of
from rayem.models.neural import kernels
from rayem.models.neural.head import Head
from rayem.models.neural.network import Network
from rayem.models.neural.settings import SMALL, NeuralSettings
from rayem.models.neural.small import SmallEncoder
from rayem.models.neural.winograd import GatedConvolution


def restore(description: Mapping[str, Any], weights: bytes) -> Network | None:
    """None if its encoder is a transformer."""
    settings = part_of(NeuralSettings, description["settings"])
    if settings.encoder != SMALL:
        return None
    _touch_blas_buffer()
    parts, parser = _parts(safetensors.numpy.load(weights)), Network()
    parser.labels = description["labels"]
    parser.encoder, parser.head = SmallEncoder(settings), Head(settings, parser.labels)
    vars(parser.encoder).update(vars(parts.encoder))
    parser.encoder.layers = [GatedConvolution(**vars(layer)) for layer in parts.encoder.layers]
    vars(parser.head).update(vars(parts.head))
    parser.calibration = description.get("calibration")
    return parser


def _touch_blas_buffer() -> None:
    """One large product, after which the narrow ones can be three times as fast.

    That was measured on a virtual machine. The likely cause is that OpenBLAS prefetches beyond what
    it has packed, which is slow for as long as those pages of its buffers have never been written.
    """
    np.matmul(*np.ones((2, 512, 512), np.float32))


def _parts(weights: Mapping[str, Floats]) -> Any:
    """Weights under torch's dotted names as layers, lists of layers, and namespaces of those."""
    if "" in weights:
        return weights[""].astype(np.float32)
    groups: dict[str, dict[str, Floats]] = {}
    for name, values in weights.items():
        first, _, rest = name.partition(".")
        groups.setdefault(first, {})[rest] = values
    parts = {name: _parts(group) for name, group in groups.items()}
    if "0" in parts:
        return [parts[str(k)] for k in range(len(parts))]
    if parts.keys() == {"weight", "bias"}:
        return Linear(**parts) if parts["weight"].ndim == 2 else LayerNorm(**parts)
    return SimpleNamespace(**parts)


@dataclass
class Linear:
    weight: Floats
    bias: Floats

    def __call__(self, x: Floats) -> Floats:
        y = x @ self.weight.T
        y += self.bias
        return y


@dataclass
class LayerNorm:
    weight: Floats
    bias: Floats

    def __call__(self, x: Floats) -> Floats:
        return kernels.layer_norm(x, self.weight, self.bias)
