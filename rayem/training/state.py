"""How far a run has come. A checkpoint stores this beside the weights."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from rayem.core.text import counted
from rayem.training.settings import LoopSettings


@dataclass
class State:
    epochs: list[dict[str, Any]] = field(default_factory=list)  # a line for each complete one
    step: int = 0  # updates made in the next epoch
    loss: float = 0.0  # summed over its documents so far
    documents: int = 0
    seconds: float = 0.0
    best_epoch: int | None = None  # 0 for the start; None if the last epoch's model is kept
    initial_dev_f1: float | None = None
    initial_agreement: float | None = None  # full F1 against the teachers, on held-out documents
    held_out: int = 0  # documents

    @property
    def agreement(self) -> dict[str, Any] | None:
        """Of the first model, and of the one that is kept."""
        if self.initial_agreement is None:
            return None
        scores = [self.initial_agreement, *(line["agreement"] for line in self.epochs)]
        kept = scores[-1 if self.best_epoch is None else self.best_epoch]
        return {"start": scores[0], "end": kept, "documents": self.held_out}

    @property
    def summary(self) -> dict[str, Any]:
        """What the manifest holds."""
        return {"history": self.epochs, "best_epoch": self.best_epoch, "agreement": self.agreement}

    @property
    def epoch(self) -> int:
        """The one in progress, counted from 1."""
        return len(self.epochs) + 1

    def finished(self, settings: LoopSettings) -> bool:
        stale = self.best_epoch and len(self.epochs) - self.best_epoch >= settings.patience
        return len(self.epochs) >= settings.epochs or bool(stale)

    def after_epoch(
        self,
        counts: Counter[str],
        dev: tuple[float | None, float | None],
        agreement: float | None,
        *,
        follows_teachers: bool,
    ) -> "State":
        """`counts` are the E-step's. The best epoch has the largest sum of the two dev scores, or
        else, in a run that only follows its teachers, the highest agreement.
        """
        f1, full_f1 = dev
        spans = max(counts["spans"], 1)
        line = {
            "epoch": self.epoch,
            "loss": self.loss / self.documents,
            "seconds": self.seconds,
            "edus": counts["edus"],
            "changed": counts["changed"] / counts["compared"] if counts["compared"] else None,
            "dev_f1": f1,
            "dev_full_f1": full_f1,
            "agreement": agreement,
            "right_branching": counts["right_branching"] / spans,
            "left_branching": counts["left_branching"] / spans,
            "depth": counts["depth"] / counts["edus"],
        }
        epochs = [*self.epochs, line]
        best = None if f1 is None else max(epochs, key=_merit)["epoch"]
        if follows_teachers:
            scores = [self.initial_agreement or 0, *(each["agreement"] for each in epochs)]
            best = scores.index(max(scores))
        return replace(
            self, epochs=epochs, best_epoch=best, step=0, loss=0.0, documents=0, seconds=0.0
        )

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
        if last.get("agreement") is not None:
            parts.append(f"agreement with the teacher {last['agreement']:.1f}")
        return f"Epoch {last['epoch']} of {settings.epochs}: {', '.join(parts)}"

    def describe_end(self, where: str) -> str:
        epoch = f"the best epoch ({self.best_epoch})" if self.best_epoch else "the last epoch"
        kept = f"The model of {epoch}"
        if self.best_epoch == 0:
            kept = "No epoch did better than the start, so that model"
        if (agreement := self.agreement) is None:
            return f"{kept} is in {where}."
        return (
            f"Agreement with the teacher went from {agreement['start']:.1f} to "
            f"{agreement['end']:.1f} (full F1 on {counted(self.held_out, 'held-out document')}). "
            f"{kept} is in {where}."
        )


def _merit(line: dict[str, Any]) -> float:
    return float(line["dev_f1"] + (line.get("dev_full_f1") or 0))
