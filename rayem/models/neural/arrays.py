"""The operations that the network is written in, done by numpy. `tensors.py` has torch's.

A small model parses on a CPU with these, since importing torch takes longer than an article does.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from rayem.core.batch import Ints
from rayem.models.neural import kernels

Array = Any  # a numpy array or a torch tensor. Indices are always numpy's


class Arrays:
    @property
    def on_gpu(self) -> bool:
        return False

    @property
    def decodes_on_gpu(self) -> bool:
        return False

    def of(self, values: np.ndarray) -> Array:
        return values

    def to_numpy(self, x: Array) -> np.ndarray:
        return x

    def rows(self, x: Array, places: Ints) -> Array:
        return x.take(places, 0)

    def table_rows(self, table: Array, places: Ints) -> Array:
        """Like `rows`, for a large table whose gradient names only the rows that were read."""
        return table.take(places, 0)

    def concat(self, parts: Sequence[Array], axis: int = 0) -> Array:
        return np.concatenate(parts, axis)

    def columns(self, x: Array, widths: list[int]) -> Sequence[Array]:
        """Blocks of so many columns, each contiguous."""
        return [part.copy() for part in np.split(x, np.cumsum(widths)[:-1], 1)]

    def with_zeros(self, x: Array) -> Array:
        """With a last row of zeros."""
        return np.concatenate([x, np.zeros_like(x, shape=(1, x.shape[1]))])

    def run_means(self, x: Array, edges: Ints) -> Array:
        """The mean of the rows from each edge to the next."""
        return kernels.run_means(x, edges)

    def running_sums(self, x: Array) -> Array:
        """Row k is the sum of the rows before k, in float64."""
        return kernels.running_sums(x)

    def float32(self, x: Array) -> Array:
        return x.astype(np.float32)

    def dot(self, a: Array, b: Array) -> Array:
        """Row by row."""
        return np.einsum("ij,ij->i", a, b)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def softmax(self, x: Array) -> Array:
        odds = np.exp(x - x.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)

    def gated_convolution(self, layer: Any, x: Array, edges: Ints, dilation: int) -> Array:
        """A gated linear unit over each row and those `dilation` before and after it in its run."""
        return layer(x, edges, dilation)

    def lstm(self, layer: Any, x: Array, edges: Ints, step: int) -> Array:
        """The states within each run of rows, forwards for a `step` of 1 and backwards for -1."""
        return layer(x, edges, step)

    def dropout(self, x: Array, share: float) -> Array:
        return x

    def without_gradients(self) -> AbstractContextManager[Any]:
        return nullcontext()
