"""Adam over a model's learned parameters as one vector, with gradients dense or sparse."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from rayem.core.batch import Floats, Ints
from rayem.core.errors import RayemError
from rayem.decode.compiling import compiled
from rayem.models.trainable import Trainable
from rayem.training.settings import OptimiserSettings

MOST_DECAY = 20  # `decay_steps` divides the learning rate by at most this.
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True)
class Gradient:
    """Its arrays are tensors, or numpy's while it travels between processes."""

    dense: Any  # the dense parameters' as one vector, with the loss at its end
    sparse: list[tuple[int, Any, Any]]  # a table's number, some of its rows, and their gradients

    @staticmethod
    def of(loss: Tensor, parts: Sequence[Tensor]) -> Gradient:
        dense = torch.cat([*(p.flatten() for p in parts if not p.is_sparse), loss.detach()[None]])
        tables = (part.coalesce() for part in parts if part.is_sparse)
        return Gradient(dense, [(k, t.indices()[0], t.values()) for k, t in enumerate(tables)])

    def __add__(self, other: Gradient) -> Gradient:
        return Gradient(self.dense + other.dense, self.sparse + other.sparse)

    def to_numpy(self) -> Gradient:
        return self._map(lambda tensor: tensor.cpu().numpy())

    def to_torch(self, device: str) -> Gradient:
        """Only arrays that cannot be overwritten are copied, such as those in Ray's store."""
        return self._map(lambda a: torch.as_tensor(np.require(a, requirements="W"), device=device))

    def table(self, number: int) -> tuple[Tensor, Tensor]:
        """The table's distinct rows, and the sum of each one's gradients."""
        parts = [part for part in self.sparse if part[0] == number]
        values = torch.cat([values for _, _, values in parts])
        rows, places = torch.cat([rows for _, rows, _ in parts]).unique(return_inverse=True)
        return rows, values.new_zeros(len(rows), values.shape[1]).index_add_(0, places, values)

    def _map(self, change: Callable[[Any], Any]) -> Gradient:
        sparse = [(number, change(rows), change(values)) for number, rows, values in self.sparse]
        return Gradient(change(self.dense), sparse)


class Optimiser:
    def __init__(self, model: Trainable, settings: OptimiserSettings) -> None:
        self.settings = settings
        self.weights = torch.tensor(model.weights(), device=model.device)
        self.state = {
            "weights": self.weights,
            "mean": torch.zeros_like(self.weights),
            "square": torch.zeros_like(self.weights),
            "steps": self.weights.new_zeros(()),
        }
        dense = groupby((p for p in model.learned() if not p.sparse), key=lambda p: p.rate)
        self._dense = [(rate, sum(p.tensor.numel() for p in run)) for rate, run in dense]
        self._tables = [(p.rate, p.tensor.shape) for p in model.learned() if p.sparse]

    def step(self, total: Gradient, documents: int, progress: float) -> float:
        """Apply the sum of a batch's gradients, overwriting it, and return the batch's loss.

        `progress` is the share of the whole run that is done.
        """
        dense, tables = total.dense[:-1], [total.table(k) for k in range(len(self._tables))]
        gradients = [dense, *(values for _, values in tables)]
        norm = math.hypot(*(float(gradient.norm()) for gradient in gradients)) / documents
        if not math.isfinite(norm):
            raise RayemError("Training diverged: lower learning_rate.")
        for gradient in gradients:
            gradient *= (
                self.settings.gradient_clip / max(norm, self.settings.gradient_clip) / documents
            )

        rate, at = self._rate(progress), 0
        vectors = [self.state[name] for name in ("weights", "mean", "square")]
        for factor, size in self._dense:
            self._adam(dense[at : at + size], rate * factor, *(v[at : at + size] for v in vectors))
            at += size
        for (factor, shape), (rows, values) in zip(self._tables, tables, strict=True):
            whole = [vector[at : at + shape.numel()].view(shape) for vector in vectors]
            update = self._compiled_rows if self.weights.is_cpu else self._copied_rows
            update(rows, values, rate * factor, *whole)
            at += shape.numel()
        self.state["steps"] += 1
        return float(total.dense[-1])

    def _compiled_rows(self, rows: Tensor, gradient: Tensor, rate: float, *state: Tensor) -> None:
        arrays = (tensor.numpy() for tensor in (*state, rows, gradient))
        row_adam(*arrays, rate, self.settings.weight_decay, float(self.state["steps"]) + 1)

    def _copied_rows(self, rows: Tensor, gradient: Tensor, rate: float, *state: Tensor) -> None:
        used = [table.index_select(0, rows) for table in state]
        self._adam(gradient, rate, *used)
        for table, changed in zip(state, used, strict=True):
            table.index_copy_(0, rows, changed)

    def _adam(self, gradient: Tensor, rate: float, *state: Tensor) -> None:
        weights, mean, square = ([tensor] for tensor in state)
        adam(
            weights, [gradient], mean, square, [], [self.state["steps"].clone()],
            fused=True, amsgrad=False, maximize=False, beta1=BETA1, beta2=BETA2, eps=EPSILON,
            lr=rate, weight_decay=self.settings.weight_decay,
        )  # fmt: skip

    def _rate(self, progress: float) -> float:
        settings, steps = self.settings, float(self.state["steps"])
        rate = settings.learning_rate
        if settings.decay_steps:
            rate /= min(1 + steps / settings.decay_steps, MOST_DECAY)
        if steps < settings.warmup_steps:
            rate *= (steps + 1) / settings.warmup_steps
        return rate * (1 - progress) if settings.anneal else rate


@compiled(error_model="numpy")
def row_adam(
    weights: Floats,
    mean: Floats,
    square: Floats,
    rows: Ints,
    gradients: Floats,
    rate: float,
    decay: float,
    step: float,
) -> None:
    """Adam's update numbered `step`, from 1, for some distinct rows of a table.

    It is compiled, since in torch most of the time goes to copying the rows out and back.
    """
    f = np.float32
    size, spread = f(rate / (1 - BETA1**step)), f(1 / np.sqrt(1 - BETA2**step))
    for k, row in enumerate(rows):
        w, m, s, given = weights[row], mean[row], square[row], gradients[k]
        for j in range(len(w)):
            gradient = given[j] + f(decay) * w[j]
            m[j] += f(1 - BETA1) * (gradient - m[j])
            s[j] = f(BETA2) * s[j] + f(1 - BETA2) * gradient * gradient
            w[j] -= size * m[j] / (np.sqrt(s[j]) * spread + f(EPSILON))
