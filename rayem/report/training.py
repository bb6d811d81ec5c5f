"""A run's report: one HTML page, written again after each epoch."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from rayem.core.text import counted, duration
from rayem.core.tree import Tree
from rayem.report.chart import chart
from rayem.report.page_data import describe
from rayem.report.verdict import default_parser, verdict
from rayem.report.viewer import templates

SCORES = ("dev_f1", "dev_full_f1", "agreement")  # These are also measured before the first epoch.


def page(run: dict[str, Any], samples: list[Tree]) -> str:
    """`run` holds the run's facts, and under `epochs` what each epoch measured."""
    start = {name: run.get(f"initial_{name}") for name in SCORES}
    measured = any(score is not None for score in start.values())
    epochs = [{"epoch": 0, **start}] * measured + run["epochs"]
    numbers = [epoch["epoch"] for epoch in epochs]
    best = len(run["epochs"]) if run.get("best_epoch") is None else run["best_epoch"]
    kept = next((epoch for epoch in epochs if epoch["epoch"] == best), {"epoch": best})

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
        "EDUs a second": [e["edus"] / e["seconds"] if e.get("seconds") else None for e in epochs],
        "Depth": series("depth"),
    }
    shape = {"right": series("right_branching", 100), "left": series("left_branching", 100)}
    default = run.get("default_dev_f1")
    plots = [
        ("Dev F1", "spans, against gold trees", {"": columns["Dev F1"]}, default),
        ("Dev full F1", "spans with nuclearity and relation", {"": columns["Dev full F1"]}, None),
        ("Agreement", "full F1 against the teacher, held out", {"": columns["Agreement"]}, None),
        ("Loss", "margin loss", {"": columns["Loss"]}, None),
        ("Changed spans", "% that differ from the epoch before", {"": columns["Changed, %"]}, None),
        ("Throughput", "EDUs a second, over a whole epoch", {"": columns["EDUs a second"]}, None),
        ("Branching", "% of nodes, by their larger child", shape, None),
        ("Depth", "mean depth of an EDU", {"": columns["Depth"]}, None),
    ]
    outcome, _, evidence = verdict(run, kept).partition(". ")
    return (
        templates()
        .get_template("training.html")
        .render(
            run=run,
            outcome=outcome.removesuffix("."),
            evidence=evidence,
            facts=_facts(run),
            rival=default_parser(run),
            kept=best,
            dev=kept.get("dev_f1"),
            charts=[
                {"title": title, "unit": unit} | drawn
                for title, unit, lines, compared in plots
                if (drawn := chart(numbers, lines, compared, best))
            ],
            numbers=numbers,
            columns={k: v for k, v in columns.items() if any(x is not None for x in v)},
            settings=list(_flat(run["settings"])),
            documents=[describe(tree) for tree in samples],
        )
    )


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
