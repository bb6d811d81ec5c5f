"""A transformer's frozen linear layers in int8, which an x86 CPU multiplies twice as fast or more.

A few very large inputs would leave little precision for the rest. They come in certain columns and
in certain words' rows, so the columns are evened out first, and each row has a scale of its own.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rayem.core.batch import Floats, Ints
from rayem.core.threads import torch_on_one_thread
from rayem.decode.compiling import compiled
from rayem.decode.vector import LANES, load, store
from rayem.models.neural import avx2
from rayem.models.neural.avx2 import BLOCK, ROWS, ZERO

# Without VNNI, a CPU adds products in 16 bits. No pair can overflow with these largest values, nor
# half a block with these Euclidean lengths, which rounding raises by less than 3. Every CPU rounds
# alike, so that the nodes of a cluster agree.
LARGEST_INPUT, LARGEST_WEIGHT = 127, 63
INPUT_LENGTH, WEIGHT_LENGTH = 250, 126


def available() -> bool:
    capability = torch.backends.cpu.get_cpu_capability()
    return torch.backends.mkldnn.is_available() and capability.startswith("AVX")


@torch_on_one_thread()
@torch.no_grad()
def quantise(model: nn.Module, run: Callable[[], object]) -> None:
    """Replaces the frozen layers that `run` uses. It runs the model once, to show their inputs."""
    inputs: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, given: tuple[Tensor, ...]) -> None:
        inputs[layer] = given[0].flatten(0, -2)

    layers = {
        name: layer
        for name, layer in model.named_modules()
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad
    }
    hooks = [layer.register_forward_pre_hook(record) for layer in layers.values()]
    run()
    for hook in hooks:
        hook.remove()
    while layers:  # Each layer's float32 weights are let go before the next is converted.
        name, layer = layers.popitem()
        if layer in inputs:
            model.set_submodule(name, Int8Linear(layer, inputs.pop(layer)))


class Int8Linear(nn.Module):
    """Each column is centred, and half of its range moves into the weights, as in SmoothQuant."""

    def __init__(self, layer: nn.Linear, example: Tensor) -> None:
        super().__init__()
        centre = example.mean(0)
        reach = (example - centre).abs().amax(0)
        scale = (reach + reach.mean() / 2).sqrt().clamp(min=1e-6)
        self.factor, self.shift = 1 / scale, -centre / scale
        self.matrix, self.offset = _Matrix(layer.weight * scale), layer(centre[None])[0]

    @cached_property
    def transposed(self) -> "_Matrix":
        """It carries gradients down to the adapters of lower layers, so only training makes it."""
        return _Matrix(self.matrix.times(torch.diag(self.factor)))

    def forward(self, x: Tensor) -> Tensor:
        return _Product.apply(x, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.matrix.times(x, layer.factor, layer.shift, layer.offset)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed.times(gradient), None


class _Matrix:
    def __init__(self, weight: Tensor) -> None:
        whole = functional.pad(weight, (0, -weight.shape[1] % BLOCK))
        lengths = avx2.halves(whole).square().sum(2).sum(3).amax((1, 2)).sqrt()
        scales = torch.maximum(weight.abs().amax(1) / LARGEST_WEIGHT, lengths / WEIGHT_LENGTH)
        self._scales, self._own_product = scales.clamp(min=1e-12), avx2.suits(*weight.shape)
        rounded = (weight / self._scales[:, None]).round().to(torch.int8)
        if self._own_product:
            self._packed = avx2.pack(rounded.numpy())
        else:
            self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
            self._zeros = torch.zeros(len(weight), dtype=torch.int64)

    def times(self, x: Tensor, factor: Any = 1, shift: Any = 0, offset: Any = 0) -> Tensor:
        """(x * factor + shift) @ weight.T + offset"""
        rows = x.detach().flatten(0, -2).contiguous().numpy()
        rounded, steps = _to_bytes(rows, _row(factor, x.shape[-1]), _row(shift, x.shape[-1]))
        product = self._product(rounded)[: len(rows)]
        _scale_back(product, steps, _row(offset, len(self._scales)))
        return torch.from_numpy(product).unflatten(0, x.shape[:-1])

    def _product(self, rounded: Ints) -> Floats:
        if self._own_product:
            return avx2.product(rounded, self._packed, self._scales.numpy())
        return torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(rounded), 1.0, ZERO, self._packed, self._scales, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        ).numpy()  # fmt: skip


def _row(values: Tensor | float, width: int) -> Floats:
    return values.numpy() if isinstance(values, Tensor) else np.full(width, values, np.float32)


@compiled(fastmath={"contract"}, error_model="numpy")
def _to_bytes(x: Floats, factor: Floats, shift: Floats) -> tuple[Ints, Floats]:
    """Each row of `x * factor + shift` as bytes around ZERO, and what one step is worth in it.

    Rows of ZERO are added, up to a multiple of ROWS.
    """
    count, width = x.shape
    rounded, steps = np.empty((count + -count % ROWS, width), np.uint8), np.empty(count, np.float32)
    rounded[count:] = ZERO
    values = np.zeros(width + -width % BLOCK, np.float32)
    for row in range(count):
        for j in range(width):
            values[j] = x[row, j] * factor[j] + shift[j]
        steps[row] = max(_largest(values) / LARGEST_INPUT, _longest(values) / INPUT_LENGTH, 1e-30)
        inverse = np.float32(1) / steps[row]
        for j in range(width):
            rounded[row, j] = np.int32(values[j] * inverse + np.float32(ZERO + 0.5))
    return rounded, steps


@compiled
def _largest(values: Floats) -> np.float32:
    """Without their sign, floats are ordered as their bits are, and those compare faster."""
    bits, largest = values.view(np.int32), np.int32(0)
    for j in range(len(bits)):
        largest = max(largest, np.int32(bits[j] & 0x7FFFFFFF))
    return np.int32(largest).view(np.float32)


@compiled
def _longest(values: Floats) -> float:
    """The greatest Euclidean length among `avx2.halves`."""
    rows, longest = values.reshape(-1, LANES), np.float32(0)
    sums = np.empty((1, LANES), np.float32)
    for first in range(0, len(rows), BLOCK // LANES):
        squares = load(rows, first, 0) * load(rows, first, 0)
        for row in range(first + 1, first + BLOCK // LANES):
            squares = squares + load(rows, row, 0) * load(rows, row, 0)
        store(sums, 0, 0, squares)
        one = other = np.float32(0)
        for j in range(0, LANES, 4):
            one, other = (
                one + (sums[0, j] + sums[0, j + 1]),
                other + (sums[0, j + 2] + sums[0, j + 3]),
            )
        longest = max(longest, one, other)
    return np.sqrt(longest)


@compiled(fastmath={"contract"})
def _scale_back(product: Floats, steps: Floats, offset: Floats) -> None:
    for row in range(len(product)):
        step = steps[row]
        for j in range(len(offset)):
            product[row, j] = product[row, j] * step + offset[j]
