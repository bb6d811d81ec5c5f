"""How far a run has come, and which epoch is best. A checkpoint stores it with the weights."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from rayem.core.text import counted
from rayem.training.plan import Plan
from rayem.training.settings import LoopSettings
from rayem.training.validation import Scores


@dataclass
class State:
    epochs: list[dict[str, Any]] = field(default_factory=list)  # a line for each complete one
    step: int = 0  # updates made in the next epoch
    loss: float = 0.0  # summed over its documents so far
    documents: int = 0
    seconds: float = 0.0
    best_epoch: int | None = None  # 0 for the start; None if the last epoch's model is kept
    initial_dev_f1: float | None = None  # These three are the scores of the start.
    initial_dev_full_f1: float | None = None
    initial_agreement: float | None = None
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
        waited = 0 if self.best_epoch is None else len(self.epochs) - self.best_epoch
        return len(self.epochs) >= settings.epochs or waited >= settings.patience

    def after_epoch(self, counts: Counter[str], scores: Scores, plan: Plan) -> "State":
        """`counts` are the E-step's."""
        spans = max(counts["spans"], 1)
        line = {
            "epoch": self.epoch,
            "loss": self.loss / self.documents,
            "seconds": self.seconds,
            "edus": counts["edus"],
            "changed": counts["changed"] / counts["compared"] if counts["compared"] else None,
            **scores._asdict(),
            "right_branching": counts["right_branching"] / spans,
            "left_branching": counts["left_branching"] / spans,
            "depth": counts["depth"] / counts["edus"],
        }
        state = replace(
            self, epochs=[*self.epochs, line], step=0, loss=0.0, documents=0, seconds=0.0
        )
        return replace(state, best_epoch=state._best(plan))

    def _best(self, plan: Plan) -> int | None:
        """The dev set decides, by the sum of its two scores, or else agreement with the teachers.

        The start competes as epoch 0, unless it is only random weights beside initial trees.
        """
        start = Scores(self.initial_dev_f1, self.initial_dev_full_f1, self.initial_agreement)
        scores = [start, *(Scores(*map(line.get, Scores._fields)) for line in self.epochs)]
        if scores[-1].dev_f1 is not None:
            merits = [(each.dev_f1 or 0) + (each.dev_full_f1 or 0) for each in scores]
        elif scores[-1].agreement is not None and plan.follows_teachers:
            merits = [each.agreement or 0 for each in scores]
        else:
            return None
        return max(range(bool(plan.recipe.initial), len(scores)), key=merits.__getitem__)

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
