"""A run's report: one HTML page, written again after each epoch."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from rayem.core.text import counted, duration
from rayem.core.tree import Tree
from rayem.report.chart import chart
from rayem.report.page_data import describe
from rayem.report.viewer import templates

NOISE = 1.0  # points of F1; on a few dozen dev documents, a smaller difference is chance


def page(run: dict[str, Any], samples: list[Tree]) -> str:
    """`run` holds the run's facts, and under `epochs` what each epoch measured."""
    epochs = run["epochs"]
    numbers = [epoch["epoch"] for epoch in epochs]

    def series(name: str, scale: float = 1) -> list[float | None]:
        values = (epoch.get(name) for epoch in epochs)
        return [v * scale if v is not None and math.isfinite(v) else None for v in values]

    columns = {
        "Loss": series("loss"),
        "Changed, %": series("changed", 100),
        "Dev F1": series("dev_f1"),
        "Dev full F1": series("dev_full_f1"),
        "Agreement": series("agreement"),
        "Seconds": series("seconds"),
        "EDUs a second": [e["edus"] / e["seconds"] if e["seconds"] else None for e in epochs],
        "Depth": series("depth"),
    }
    shape = {"right": series("right_branching", 100), "left": series("left_branching", 100)}
    best, rivals = run.get("best_epoch"), _rivals(run)
    dev = dict(zip(numbers, columns["Dev F1"], strict=True))
    kept = dev.get(best if best in dev else max(dev, default=None))
    rival, level = rivals[0] if rivals else (None, None)
    plots = [
        ("Agreement", "full F1 against the teacher, held out", {"": columns["Agreement"]}, None),
        ("Loss", "margin loss", {"": columns["Loss"]}, None),
        ("Changed spans", "% that differ from the epoch before", {"": columns["Changed, %"]}, None),
        ("Dev F1", "spans, against gold trees", {"": columns["Dev F1"]}, level),
        ("Dev full F1", "spans with nuclearity and relation", {"": columns["Dev full F1"]}, None),
        ("Throughput", "EDUs a second, over a whole epoch", {"": columns["EDUs a second"]}, None),
        ("Branching", "% of nodes, by their larger child", shape, None),
        ("Depth", "mean depth of an EDU", {"": columns["Depth"]}, None),
    ]
    return (
        templates()
        .get_template("training.html")
        .render(
            run=run,
            verdict=verdict(run, kept),
            facts=_facts(run),
            rival=rival,
            best=best if dev.get(best) is not None else None,
            dev=kept,
            charts=[
                {"title": title, "unit": unit} | drawn
                for title, unit, lines, compared in plots
                if (drawn := chart(numbers, lines, compared))
            ],
            numbers=numbers,
            columns={k: v for k, v in columns.items() if any(x is not None for x in v)},
            settings=list(_flat(run["settings"])),
            documents=[describe(tree) for tree in samples],
        )
    )


def verdict(run: Mapping[str, Any], f1: float | None) -> str:
    """One sentence on whether the model, whose dev span F1 this is, beats the alternatives."""
    if not run["epochs"]:
        return "No epoch has ended yet, so it is too early to say whether training helps."
    if f1 is None and (agreement := run.get("agreement")):
        kept = " No epoch did better, so the first model is kept." * (run.get("best_epoch") == 0)
        return (
            f"Agreement with the teacher went from {agreement['start']:.1f} to "
            f"{agreement['end']:.1f}: full F1 on {counted(agreement['documents'], 'document')} "
            f"that the run did not train on.{kept}"
        )
    if f1 is None:
        return (
            "Whether training helped is not known, since this run held no document out to be "
            "scored on. To find out, give it gold trees with --dev and --dev-gold."
        )
    rivals = _rivals(run)
    if not rivals:
        return f"The model has a dev span F1 of {f1:.1f}, and there is nothing to compare it with."
    lead = f1 - rivals[0][1]
    if abs(lead) < NOISE:
        outcome = "made no clear difference" if run["finished"] else "makes no clear difference yet"
    elif lead > 0:
        outcome = "helped" if run["finished"] else "has helped so far"
    else:
        outcome = "did not help" if run["finished"] else "has not helped so far"
    others = " and ".join(f"{score:.1f} for {name}" for name, score in rivals)
    return f"Training {outcome}: the model has a dev span F1 of {f1:.1f}, against {others}."


def _rivals(run: Mapping[str, Any]) -> list[tuple[str, float]]:
    """What one could use without this training, with its dev span F1. The best comes first."""
    default = "the default parser" + (f" ({n})" if (n := run.get("default_name")) else "")
    start = f"the model it started from ({run['start']})" if run.get("start") else "its start"
    scores = [(default, run.get("default_dev_f1")), (start, run.get("initial_dev_f1"))]
    return sorted(((name, f1) for name, f1 in scores if f1 is not None), key=lambda r: -r[1])


def _facts(run: Mapping[str, Any]) -> dict[str, str]:
    inputs, gold = run.get("inputs") or [], run.get("gold_documents")
    more = f" and {len(inputs) - 5:,} more" if len(inputs) > 5 else ""
    in_epochs = sum(epoch["seconds"] for epoch in run["epochs"])
    facts = {
        "Inputs": ", ".join(inputs[:5]) + more,
        "Recipe": run.get("recipe"),
        "Started from": run.get("start"),
        "Teachers": ", ".join(run.get("teachers") or []),
        "Gold trees": gold and f"for {counted(gold, 'document')}",
        "Agreement with the teacher": run.get("agreement")
        and "{start:.1f} to {end:.1f}".format_map(run["agreement"]),
        "Total time": duration(run.get("total_seconds") or in_epochs),
    }
    return {name: value for name, value in facts.items() if value}


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            shown = value if isinstance(value, str) else json.dumps(value, default=str)
            yield f"{prefix}{name}", shown
