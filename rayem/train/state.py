"""Where a run stands. A checkpoint stores this beside the weights."""

from dataclasses import dataclass, field
from typing import Any

from rayem.models.paper.recipe import Recipe


@dataclass
class State:
    epochs: list[dict[str, Any]] = field(default_factory=list)  # a line for each complete one
    step: int = 0  # updates made in the next epoch
    loss: float = 0.0  # summed over its documents so far
    documents: int = 0
    seconds: float = 0.0
    best_epoch: int | None = None  # on the dev set, if there is one
    initial_dev_f1: float | None = None

    @property
    def epoch(self) -> int:
        """The one in progress, counted from 1."""
        return len(self.epochs) + 1

    def finished(self, recipe: Recipe) -> bool:
        stale = self.best_epoch and len(self.epochs) - self.best_epoch >= recipe.patience
        return len(self.epochs) >= recipe.epochs or bool(stale)

    def describe_last(self, recipe: Recipe) -> str:
        last = self.epochs[-1]
        parts = [f"loss {last['loss']:,.2f}", f"{last['seconds']:.1f} s"]
        if last["changed"] is not None:
            parts.append(f"{last['changed']:.1%} of spans changed")
        if last["dev_f1"] is not None:
            start = (
                "" if self.initial_dev_f1 is None else f" (initialiser {self.initial_dev_f1:.1f})"
            )
            parts.append(f"dev F1 {last['dev_f1']:.1f}{start}")
        return f"Epoch {last['epoch']} of {recipe.epochs}: {', '.join(parts)}"
