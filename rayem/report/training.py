"""A run's report: one HTML page, written again after each epoch."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from rayem.core.tree import Tree
from rayem.report.chart import chart
from rayem.report.viewer import describe, templates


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
        "Seconds": series("seconds"),
        "EDUs a second": [e["edus"] / e["seconds"] if e["seconds"] else None for e in epochs],
        "Depth": series("depth"),
    }
    shape = {"right": series("right_branching", 100), "left": series("left_branching", 100)}
    initial, best = run.get("initial_dev_f1"), run.get("best_epoch")
    dev = dict(zip(numbers, columns["Dev F1"], strict=True))
    plots = [
        ("Loss", "margin loss", {"": columns["Loss"]}, None),
        ("Changed spans", "% that differ from the epoch before", {"": columns["Changed, %"]}, None),
        ("Dev F1", "spans, against gold trees", {"": columns["Dev F1"]}, initial),
        ("Throughput", "EDUs a second, over a whole epoch", {"": columns["EDUs a second"]}, None),
        ("Branching", "% of nodes, by their larger child", shape, None),
        ("Depth", "mean depth of an EDU", {"": columns["Depth"]}, None),
    ]
    return (
        templates()
        .get_template("training.html")
        .render(
            run=run,
            seconds=sum(epoch["seconds"] for epoch in epochs),
            initial=initial,
            best=best if dev.get(best) is not None else None,
            dev=dev.get(best if best in dev else max(dev, default=None)),
            charts=[
                {"title": title, "unit": unit} | drawn
                for title, unit, lines, level in plots
                if (drawn := chart(numbers, lines, level))
            ],
            numbers=numbers,
            columns={k: v for k, v in columns.items() if any(x is not None for x in v)},
            settings=list(_flat(run["settings"])),
            documents=[describe(tree) for tree in samples],
        )
    )


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            shown = value if isinstance(value, str) else json.dumps(value, default=str)
            yield f"{prefix}{name}", shown
