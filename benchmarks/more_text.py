"""Draws F1 on GUM dev against the amount of unlabeled text, with a line for each teacher.

    python -m benchmarks.more_text DATA TEXT --teachers TEACHER_RUN prior

DATA holds gum/, and TEXT holds gzipped JSONL. The students read no gold tree. A control gets as
many updates as the student of the most text, but on the least. Runs are kept in --work, so the
command goes on where it was stopped.
"""

import argparse
import gzip
import json
import logging
import random
from pathlib import Path
from typing import Any

import rayem
from benchmarks.parsers import without_syntax

EPOCHS = 4
LEAST_WORDS_SEEN = 400_000  # A student of little text gets more epochs, or it would learn nothing.
WORDS_A_DOCUMENT = 1000  # Longer texts are cut here, so that a small sample is not one chapter.
TITLES = {"span": "Span", "nuclearity": "Nuclearity", "full": "Full", "segmentation": "EDUs"}
Scores = dict[str, float]


def write_sample(text: Path, words: int, out: Path) -> Path:
    """A seeded sample, which holds every smaller one."""
    if out.exists():
        return out
    parts = []
    for file in sorted(text.glob("*.jsonl.gz")):
        with gzip.open(file, "rt") as lines:
            for line in lines:
                size = WORDS_A_DOCUMENT
                for paragraph in json.loads(line)["text"].split("\n\n"):
                    if size >= WORDS_A_DOCUMENT:
                        parts.append([])
                        size = 0
                    parts[-1].append(paragraph)
                    size += len(paragraph.split())
    random.Random(0).shuffle(parts)
    rows = []
    for document in ("\n\n".join(part) for part in parts):
        if words > 0 and document.strip():
            rows.append(json.dumps({"id": str(len(rows)), "text": document}))
            words -= len(document.split())
    out.write_text("\n".join(rows))
    return out


def student(arguments: Any, teacher: str, words: int, seen: int) -> Scores:
    """The small network after `seen` words of training, on a sample of `words`."""
    work, epochs = arguments.work, round(seen / words)
    syntax = {"annotator": "spacy", "annotator_model": arguments.spacy_model}
    options = syntax if teacher == "prior" else {"annotator": "rules"}
    corpus = work / f"corpus-{options['annotator']}-{words}"
    run = work / f"{Path(teacher).name}-{words}-{epochs}"
    if not (run / "_SUCCESS").exists():
        sample = write_sample(arguments.text, words, work / f"text-{words}.jsonl")
        rayem.prepare(sample, corpus, workers=arguments.workers, **options)
        settings = {"epochs": epochs, "syntax_dropout": 1}
        rayem.train(corpus, run, teacher=teacher, settings=settings, workers=arguments.workers)
    found = without_syntax(run, arguments.data / "gum/dev")
    cells = (f"{found[name]:.1f}" if name in found else "" for name in TITLES)
    print(f"| {Path(teacher).name} | {words:,} | {epochs} | {' | '.join(cells)} |", flush=True)
    return found


def draw(amounts: list[int], lines: dict[str, tuple[list[Scores], Scores]], file: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, panels = plt.subplots(1, len(TITLES), figsize=(11, 3.3), layout="constrained")
    for panel, (measure, title) in zip(panels, TITLES.items(), strict=True):
        for k, (teacher, (points, control)) in enumerate(lines.items()):
            if measure in control:
                values = [point[measure] for point in points]
                panel.plot(amounts, values, f"C{k}o-", label=f"taught by {teacher}")
                panel.plot(amounts[0], control[measure], f"C{k}x", label="its control")
        panel.set(title=f"{title} F1", xscale="log")
        panel.set_xticks(
            amounts, [f"{n / 1e6:g}M" if n >= 1e6 else f"{n // 1000}k" for n in amounts]
        )
        panel.minorticks_off()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.supxlabel("Words of unlabeled text", fontsize="medium")
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds gum/")
    parser.add_argument("text", type=Path, help="a folder of .jsonl.gz files")
    parser.add_argument("--teachers", nargs="+", default=["prior"], help="runs, en or prior")
    parser.add_argument("--words", nargs="+", type=int, default=[2e4, 2e5, 2e6, 6e6])
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--workers", default="0")
    parser.add_argument("--work", type=Path, default=Path("build/more-text"))
    arguments = parser.parse_args()
    logging.getLogger("rayem").setLevel(logging.ERROR)
    arguments.work.mkdir(parents=True, exist_ok=True)
    amounts = sorted(map(int, arguments.words))
    seen = [max(EPOCHS * words, LEAST_WORDS_SEEN) for words in amounts]
    print(f"| Teacher | Words | Epochs | {' | '.join(TITLES.values())} |\n{'|---' * 7}|")
    lines = {}
    for teacher in arguments.teachers:
        points = [student(arguments, teacher, *pair) for pair in zip(amounts, seen, strict=True)]
        lines[Path(teacher).name] = points, student(arguments, teacher, amounts[0], seen[-1])
    draw(amounts, lines, arguments.work / "more-text.svg")
    print(f"\nThe plot is {arguments.work / 'more-text.svg'}.")


if __name__ == "__main__":
    main()
