"""How far a run has come. A checkpoint stores this beside the weights."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rayem.training.settings import LoopSettings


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

    def finished(self, settings: LoopSettings) -> bool:
        stale = self.best_epoch and len(self.epochs) - self.best_epoch >= settings.patience
        return len(self.epochs) >= settings.epochs or bool(stale)

    def after_epoch(self, counts: Counter[str], f1: float | None, full_f1: float | None) -> "State":
        """`counts` are the E-step's. The best epoch has the largest sum of the two dev scores."""
        spans = max(counts["spans"], 1)
        line = {
            "epoch": self.epoch,
            "loss": self.loss / self.documents,
            "seconds": self.seconds,
            "edus": counts["edus"],
            "changed": counts["changed"] / counts["compared"] if counts["compared"] else None,
            "dev_f1": f1,
            "dev_full_f1": full_f1,
            "right_branching": counts["right_branching"] / spans,
            "left_branching": counts["left_branching"] / spans,
            "depth": counts["depth"] / counts["edus"],
        }
        epochs = [*self.epochs, line]
        best = None if f1 is None else max(epochs, key=_merit)["epoch"]
        return State(epochs, best_epoch=best, initial_dev_f1=self.initial_dev_f1)

    def describe_last(self, settings: LoopSettings) -> str:
        last = self.epochs[-1]
        parts = [f"loss {last['loss']:,.2f}", f"{last['seconds']:.1f} s"]
        if last["changed"] is not None:
            parts.append(f"{last['changed']:.1%} of spans changed")
        if last["dev_f1"] is not None:
            start = (
                "" if self.initial_dev_f1 is None else f" (at the start {self.initial_dev_f1:.1f})"
            )
            parts.append(f"dev F1 {last['dev_f1']:.1f}{start}")
        if last.get("dev_full_f1") is not None:
            parts.append(f"full F1 {last['dev_full_f1']:.1f}")
        return f"Epoch {last['epoch']} of {settings.epochs}: {', '.join(parts)}"


def _merit(line: dict[str, Any]) -> float:
    return float(line["dev_f1"] + (line.get("dev_full_f1") or 0))
