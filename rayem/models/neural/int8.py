"""A transformer's linear layers in int8, for parsing on a CPU.

Torch gives all of a layer's inputs one scale, so a few very large ones leave little precision for
the rest. They come in certain columns before most layers, and in certain words' rows before a layer
that narrows. Both kinds are evened out first, which cuts the error to about a quarter.
"""

import warnings
from collections.abc import Callable

import torch
from torch import Tensor, nn

from rayem.core.threads import torch_on_one_thread


@torch_on_one_thread()
@torch.no_grad()
def quantise(model: nn.Module, run: Callable[[], object]) -> None:
    """Replaces the layers that `run` uses. It runs the model once, to show the large columns."""
    inputs: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, given: tuple[Tensor, ...]) -> None:
        inputs[layer] = given[0].flatten(0, -2)

    layers = {name: each for name, each in model.named_modules() if isinstance(each, nn.Linear)}
    hooks = [layer.register_forward_pre_hook(record) for layer in layers.values()]
    run()
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        if layer in inputs:
            narrows = layer.in_features > layer.out_features
            new = _EvenRows(layer) if narrows else _EvenColumns(layer, inputs[layer])
            model.set_submodule(name, new)


class _EvenColumns(nn.Module):
    """Each column is centred, and half of its range moves into the weights, as in SmoothQuant."""

    def __init__(self, layer: nn.Linear, example: Tensor) -> None:
        super().__init__()
        centre = example.mean(0)
        reach = (example - centre).abs().amax(0)
        scale = (reach + reach.mean() / 2).sqrt().clamp(min=1e-6)
        self.factor, self.shift = 1 / scale, -centre / scale
        self.product = _in_int8(layer.weight * scale, layer(centre[None])[0])

    def forward(self, x: Tensor) -> Tensor:
        return self.product(torch.addcmul(self.shift, x, self.factor))


class _EvenRows(nn.Module):
    """Each row is divided by its largest value, and its result is multiplied by that."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.product = _in_int8(layer.weight, None)
        self.offset = layer(torch.zeros(1, layer.in_features))

    def forward(self, x: Tensor) -> Tensor:
        reach = torch.maximum(x.amax(-1, True), -x.amin(-1, True)).clamp(min=1e-6)
        return torch.addcmul(self.offset, self.product(x * (1 / reach)), reach)


def _in_int8(weight: Tensor, bias: Tensor | None) -> nn.Module:
    with warnings.catch_warnings(action="ignore"):  # Torch plans to move this to torchao.
        from torch.ao.nn.quantized.dynamic import Linear

        scales = weight.abs().amax(1).clamp(min=1e-12) / 127
        zeros = torch.zeros(len(weight), dtype=torch.int64)
        layer = Linear(1, 1)  # It takes its shape from the weights.
        layer.set_weight_bias(
            torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8), bias
        )
    return layer
