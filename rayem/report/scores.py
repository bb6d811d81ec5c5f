"""An evaluation as plain text."""

from typing import Any

from rayem.core.text import counted, printable

_NAMES = {
    "span": "Span",
    "sentence": "  within sentences",
    "above_sentences": "  above sentences",
    "paragraph": "    within paragraphs",
    "document": "    above paragraphs",
    "nuclearity": "Span + nuclearity",
    "relation": "Span + relation",
    "full": "Full",
    "fine": "Full, fine relation",
    "rst_parseval": "RST-Parseval",
    "segmentation": "Segmentation",
}
_TABLES = {"classes": "Relation class", "fine_relations": "Fine relation"}
_HEADER = f"{'F1':>6} {'precision':>10} {'recall':>7} {'matched':>9} {'predicted':>10} {'gold':>9}"


def describe(result: dict[str, Any], per_document: bool = False) -> str:
    """The object that `jobs.evaluate` returns, for people."""
    span, runs = result["span"], result.get("runs", [])
    facts = [counted(result["documents"], "document")]
    facts += [f"counts summed over {len(runs)} runs"] * bool(runs)
    facts += ["gold binarised"] * result["binarized"]
    facts += ["spans matched by characters"] * result["by_characters"]
    measures = result | result.get("levels", {})
    lines = [f"{'':<25}{_HEADER}"]
    lines += [f"{name:<25}{_row(measures[key])}" for key, name in _NAMES.items() if key in measures]
    for key, title in _TABLES.items():
        if result.get(key):
            lines += ["", f"{title:<25}{_HEADER}"]
            lines += [f"{name:<24} {_row(scores)}" for name, scores in result[key].items()]
    if least := result["min_confidence"]:
        lines += ["", f"The tables by relation count only nodes of confidence {least:g} or more."]
    low, high = span["interval"]
    lines += ["", f"Span F1 {span['f1']:.1f}, 95% interval {low:.1f} to {high:.1f}"]
    lines[-1] += f" ({'; '.join(facts)})"
    if runs:
        lines += [f"Mean of the runs {span['mean']:.1f}, standard deviation {span['stdev']:.1f}"]
        lines += [f"{run['span']['f1']:>6.1f}  {run['trees']}" for run in runs]
    if rival := result.get("against"):
        low, high = rival["interval"]
        lines += [
            f"Against {', '.join(rival['trees'])} ({rival['f1']:.1f}): {rival['difference']:+.1f}, "
            f"95% interval {low:+.1f} to {high:+.1f}, paired p = {rival['p']:.4f}"
        ]
    if per_document:
        lines += ["", f"{_HEADER}  document"]
        lines += [f"{_row(document)}  {document['id']}" for document in result["per_document"]]
    return "\n".join(map(printable, lines))


def _row(scores: dict[str, Any]) -> str:
    layout = (
        "{f1:>6.1f} {precision:>10.1f} {recall:>7.1f} {matched:>9,} {predicted:>10,} {gold:>9,}"
    )
    return layout.format_map(scores)
