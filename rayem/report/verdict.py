"""The report's first sentence: whether training helped.

With gold dev trees, the kept model must beat its start, or the default parser if that is better.
With only a teacher, it must agree with the teacher more than its start did. A change of under one
point counts as none.
"""

from collections.abc import Mapping
from typing import Any

from rayem.core.text import counted

NOISE = 1.0  # points of F1; on a few dozen documents, a smaller difference is chance


def verdict(run: Mapping[str, Any], kept: Mapping[str, Any]) -> str:
    """`kept` has the scores of the epoch whose model the run keeps."""
    if not run["epochs"]:
        return "No epoch has ended yet, so it is too early to say whether training helps."
    if kept.get("dev_f1") is not None:
        lead, evidence = _on_dev(run, kept)
    elif agreement := run.get("agreement"):
        lead = agreement["end"] - agreement["start"]
        evidence = (
            f"Agreement with the teacher went from {agreement['start']:.1f} to "
            f"{agreement['end']:.1f}, as full F1 on {counted(agreement['documents'], 'document')} "
            "that the run did not train on."
        )
    else:
        lead = None
        evidence = (
            "This run held no document out to be scored on. "
            "To find out, give it gold trees with --dev and --dev-gold."
        )
    if kept["epoch"] == 0:
        outcome = "did not help" if run["finished"] else "has not helped so far"
        return f"Training {outcome}. No epoch did better than the start, which is kept. {evidence}"
    return f"{_outcome(lead, run['finished'])} {evidence}"


def _outcome(lead: float | None, finished: bool) -> str:
    if lead is None:
        return "Whether training helped is not known."
    if lead >= NOISE:
        return "Training helped." if finished else "Training has helped so far."
    if lead <= -NOISE:
        return "Training did not help." if finished else "Training has not helped so far."
    return f"Training {'made no clear difference' if finished else 'has no clear effect so far'}."


def _on_dev(run: Mapping[str, Any], kept: Mapping[str, Any]) -> tuple[float | None, str]:
    """The model's lead over its start, or over the default parser if that is better; and why."""
    gains, changes = [], []
    for name, key in ("span F1", "dev_f1"), ("full F1", "dev_full_f1"):
        before, now = run.get(f"initial_{key}"), kept.get(key)
        if before is not None and now is not None:
            gains.append(now - before)
            changes.append(f"{name} went from {before:.1f} to {now:.1f}")
    lead = sum(gain for gain in gains if abs(gain) >= NOISE) if gains else None
    scores = " and ".join(changes) or f"span F1 is {kept['dev_f1']:.1f}"
    evidence = f"On the dev trees, {scores}."
    if (default := run.get("default_dev_f1")) is not None:
        evidence += f" With no training, {default_parser(run)} has a span F1 of {default:.1f}."
        if lead is None or round(default, 1) > round(run.get("initial_dev_f1") or 0, 1):
            lead = kept["dev_f1"] - default
    return lead, evidence


def default_parser(run: Mapping[str, Any]) -> str:
    return "the default parser" + (f" ({name})" if (name := run.get("default_name")) else "")
