"""One M-step update: the pieces' gradients summed in a fixed tree, clipped, and given to Adam."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor
from torch.optim.adam import adam

from rayem.core.errors import RayemError
from rayem.models.paper.recipe import Recipe

FAN_IN = 8
MOST_DECAY = 20
Part = TypeVar("Part")


def fold(parts: Sequence[Part], add: Callable[[Sequence[Part]], Part]) -> Sequence[Part]:
    """Add neighbours until at most FAN_IN sums are left.

    The order of additions depends on the number of parts alone, never on who computed them, and
    no process receives more than FAN_IN gradients.
    """
    while len(parts) > FAN_IN:
        parts = [add(parts[k : k + FAN_IN]) for k in range(0, len(parts), FAN_IN)]
    return parts


class Optimiser:
    """Adam over all the weights as one vector."""

    def __init__(self, weights: Tensor, recipe: Recipe) -> None:
        self.weights = weights
        self.recipe = recipe
        self.state = {
            "weights": weights,
            "mean": torch.zeros_like(weights),
            "square": torch.zeros_like(weights),
            "steps": weights.new_zeros(()),
        }

    def step(self, total: Tensor, documents: int) -> float:
        """Apply the sum of `margin.gradient` over a batch, overwriting it. Returns the loss."""
        gradient = total[:-1]
        norm = float(gradient.norm()) / documents
        if not math.isfinite(norm):
            raise RayemError("Training diverged: lower learning_rate.")
        gradient *= self.recipe.gradient_clip / max(norm, self.recipe.gradient_clip) / documents
        weights, mean, square, steps = ([tensor] for tensor in self.state.values())
        adam(
            weights, [gradient], mean, square, [], steps,
            fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.999, eps=1e-8,
            lr=self._rate(), weight_decay=self.recipe.weight_decay,
        )  # fmt: skip
        return float(total[-1])

    def _rate(self) -> float:
        if self.recipe.decay_steps is None:
            return self.recipe.learning_rate
        decay = 1 + float(self.state["steps"]) / self.recipe.decay_steps
        return self.recipe.learning_rate / min(decay, MOST_DECAY)
