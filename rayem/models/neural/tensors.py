"""The operations of `arrays.py`, done by torch: for training, a transformer or a GPU."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rayem.core.batch import Ints, ranges
from rayem.decode import gpu
from rayem.models.neural.arrays import Arrays


class Tensors(Arrays):
    def __init__(self, device: torch.device, training: bool) -> None:
        self.device, self.training = device, training

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def decodes_on_gpu(self) -> bool:
        """Without Triton, the scores come to the CPU."""
        return self.on_gpu and gpu.has_triton()

    def of(self, values: np.ndarray) -> Tensor:
        return gpu.to_device(values, self.device)

    def to_numpy(self, x: Tensor) -> np.ndarray:
        return x.detach().cpu().numpy()

    def rows(self, x: Tensor, places: Ints) -> Tensor:
        found = x.index_select(0, self.of(places.ravel().astype(np.int64, copy=False)))
        return found if places.ndim == 1 else found.unflatten(0, places.shape)

    def table_rows(self, table: Tensor, places: Ints) -> Tensor:
        return functional.embedding(self.of(places), table, sparse=True)

    def concat(self, parts: Sequence[Tensor], axis: int = 0) -> Tensor:
        return torch.cat(list(parts), axis)

    def columns(self, x: Tensor, widths: list[int]) -> Sequence[Tensor]:
        return [part.contiguous() for part in x.split(widths, 1)]

    def with_zeros(self, x: Tensor) -> Tensor:
        return functional.pad(x, (0, 0, 0, 1))

    def run_means(self, x: Tensor, edges: Ints) -> Tensor:
        return torch.segment_reduce(x, "mean", offsets=self.of(edges))

    def running_sums(self, x: Tensor) -> Tensor:
        """A GPU shares out a running sum only if it runs along memory."""
        along = x.T.contiguous().cumsum(1, dtype=torch.float64).T
        return functional.pad(along, (0, 0, 1, 0)).contiguous()

    def float32(self, x: Tensor) -> Tensor:
        return x.float()

    def dot(self, a: Tensor, b: Tensor) -> Tensor:
        return torch.linalg.vecdot(a, b)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def softmax(self, x: Tensor) -> Tensor:
        return x.softmax(1)

    def gated_convolution(self, layer: nn.Linear, x: Tensor, edges: Ints, dilation: int) -> Tensor:
        seen = np.arange(len(x))[:, None] + dilation * np.arange(-1, 2)
        start, end = (np.repeat(each, np.diff(edges))[:, None] for each in (edges[:-1], edges[1:]))
        seen[(seen < start) | (seen >= end)] = len(x)
        with half_precision(self.device):
            return functional.glu(layer(self.rows(self.with_zeros(x), seen).flatten(1)))

    def lstm(self, layer: nn.LSTM, x: Tensor, edges: Ints, step: int) -> Tensor:
        """The runs are padded at their far end, which is faster than packing them."""
        lengths = np.diff(edges)
        run, place = np.repeat(np.arange(len(lengths)), lengths), ranges(0 * lengths, lengths)
        rows = self.of((place if step > 0 else lengths[run] - 1 - place) * len(lengths) + run)
        grid = x.new_zeros(lengths.max() * len(lengths), x.shape[1]).index_copy(0, rows, x)
        return layer(grid.unflatten(0, (-1, len(lengths))))[0].flatten(0, 1).index_select(0, rows)

    def dropout(self, x: Tensor, share: float) -> Tensor:
        return dropout(x, share * self.training)

    def without_gradients(self) -> AbstractContextManager[Any]:
        return torch.no_grad()


def half_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Products in bfloat16 on a GPU that has it. A T4 only emulates it, which is slower."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return nullcontext()


def dropout(x: Tensor, share: float) -> Tensor:
    """Each random number of 64 bits decides on four values, which is faster than torch's own."""
    if not share:
        return x
    bits = x.new_empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
    return x * draws.ge_(int(share * 2**16) - 2**15).to(x.dtype).mul_(1 / (1 - share))
