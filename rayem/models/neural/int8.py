"""A transformer's frozen linear layers in int8, which an x86 CPU multiplies twice as fast or more.

A few very large inputs would leave little precision for the rest. They come in certain columns and
in certain words' rows, so the columns are evened out first, and each row has a scale of its own.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from rayem.core.threads import torch_on_one_thread

# Without VNNI, a CPU adds two products of a byte and a weight in 16 bits. These cannot overflow.
LARGEST_WEIGHT = 63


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
        return _Matrix((self.matrix.times(torch.diag(self.factor))).contiguous())

    def forward(self, x: Tensor) -> Tensor:
        return _Product.apply(x, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.matrix.times(torch.addcmul(layer.shift, x, layer.factor)).add_(layer.offset)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed.times(gradient), None


class _Matrix:
    def __init__(self, weight: Tensor) -> None:
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def times(self, x: Tensor) -> Tensor:
        """x @ weight.T"""
        step = torch.maximum(x.amax(-1, True), -x.amin(-1, True)).clamp(min=1e-30) / 127
        rounded = (x * (1 / step)).add_(128.5).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, self._packed, self._scales, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return product.mul_(step)
