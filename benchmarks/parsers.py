"""Scores full parsers on GUM dev, as the first table of docs/accuracy.md has them.

usage: python -m benchmarks.parsers DATA MODEL...

DATA holds gum/. A model is a run, large, en or prior.
"""

import logging
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import rayem
from rayem.jobs.evaluate import evaluate

MEASURES = ("span", "nuclearity", "relation", "full", "segmentation")


def plain_text(conllu: Path, folder: Path) -> Path:
    """The documents with a blank line between paragraphs, and no mark on headings."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in conllu.iterdir():
        parts = re.split(r"^# newpar$", path.read_text("utf-8"), flags=re.M)
        paragraphs = (" ".join(re.findall(r"^# text = (.*)", part, re.M)) for part in parts)
        (folder / f"{path.stem}.txt").write_text("\n\n".join(filter(None, paragraphs)), "utf-8")
    return folder


def evaluated(
    model: str | Path,
    inputs: Path,
    gold: Path,
    *,
    by_characters: bool = False,
    binarize: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """All that `evaluate` says of the model's trees for the inputs."""
    chosen = {"baseline": model} if model == "prior" else {"model": model}
    with tempfile.TemporaryDirectory() as out:
        rayem.parse(inputs, out, workers=0, **chosen, **options)
        return evaluate([out], str(gold), by_characters=by_characters, binarize=binarize)


def scores(
    model: str | Path, inputs: Path, gold: Path, by_characters: bool = False, **options: Any
) -> dict[str, float]:
    """F1 by each measure that the model's trees allow."""
    found = evaluated(model, inputs, gold, by_characters=by_characters, **options)
    return {name: found[name]["f1"] for name in MEASURES if found.get(name)}


def without_syntax(model: str | Path, part: Path) -> dict[str, float]:
    """Trees over the gold EDUs, and the model's own EDUs over the gold tokens and sentences."""
    conllu, gold = part / "conllu", part / "dis-binary"
    own = scores(model, conllu, gold, True, annotator="rules", resegment=True)
    return scores(model, conllu, gold, annotator="rules") | {"segmentation": own["segmentation"]}


def main(data: str, *models: str) -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    dev = Path(data, "gum/dev")
    print(f"| Model | Input | {' | '.join(MEASURES)} |\n{'|---' * (len(MEASURES) + 2)}|")
    with tempfile.TemporaryDirectory() as folder:
        text, gold = plain_text(dev / "conllu", Path(folder)), dev / "dis-binary"
        for model in models:
            for name, found in (
                ("No syntax", without_syntax(model, dev)),
                ("Gold syntax", scores(model, dev / "conllu", gold) | {"segmentation": None}),
                ("Plain text", scores(model, text, gold, True, annotator="rules")),
            ):
                cells = (f"{found[each]:.1f}" if found.get(each) else "" for each in MEASURES)
                print(f"| {model} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
