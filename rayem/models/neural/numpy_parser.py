"""A stored model with the small encoder, as a parser that needs no torch.

It computes in float32, so that a parse has the trees that training scored.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import safetensors.numpy

from rayem.core.batch import Floats, Ints
from rayem.core.settings import part_of
from rayem.decode.panels import pack
from rayem.models.neural import kernels
from rayem.models.neural.head import Head
from rayem.models.neural.network import Network
from rayem.models.neural.settings import SMALL, NeuralSettings
from rayem.models.neural.small import SmallEncoder
from rayem.models.neural.winograd import GatedConvolution

CHUNK_WORDS = 4096  # More would leave the cache, and with fewer a word is looked up more often.


def restore(description: Mapping[str, Any], weights: bytes) -> Network | None:
    """None if its encoder is a transformer."""
    settings = part_of(NeuralSettings, description["settings"])
    if settings.encoder != SMALL:
        return None
    parts, parser = _parts(safetensors.numpy.load(weights)), Network()
    parser.labels = description["labels"]
    parser.encoder, parser.head = SmallEncoder(settings), Head(settings, parser.labels)
    vars(parser.encoder).update(vars(parts.encoder))
    parser.encoder.layers = [GatedConvolution(x.weight, x.bias) for x in parts.encoder.layers]
    parser.encoder.chunk_words = CHUNK_WORDS
    vars(parser.head).update(vars(parts.head))
    parser.calibration = description.get("calibration")
    return parser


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
    return Lstm(**parts) if "weight_hh_l0" in parts else SimpleNamespace(**parts)


@dataclass
class Linear:
    weight: Floats
    bias: Floats

    @cached_property
    def _panels(self) -> Floats:
        return pack(self.weight.T)

    def __call__(self, x: Floats) -> Floats:
        return kernels.linear(np.ascontiguousarray(x), self._panels, self.bias[None])


class Lstm:
    def __init__(
        self, weight_ih_l0: Floats, weight_hh_l0: Floats, bias_ih_l0: Floats, bias_hh_l0: Floats
    ) -> None:
        self._inputs = Linear(weight_ih_l0, bias_ih_l0 + bias_hh_l0)
        self._recurrent = weight_hh_l0.T.copy()

    def __call__(self, x: Floats, edges: Ints, step: int) -> Floats:
        return kernels.lstm(self._inputs(x), self._recurrent, edges, step)


@dataclass
class LayerNorm:
    weight: Floats
    bias: Floats

    def __call__(self, x: Floats) -> Floats:
        return kernels.layer_norm(x, self.weight, self.bias)
