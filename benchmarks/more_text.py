"""Draws F1 on GUM dev against the amount of unlabeled text, with a line for each teacher.

    python -m benchmarks.more_text DATA ARTICLES.jsonl.gz --teachers large prior

DATA holds gum/. The articles must be in random order, since each student gets the first so many.
Each starts from random weights, and reads no gold tree. A control gets the first teacher, the least
text, and as many updates as the student of the most. Runs are kept in --work, so it can be stopped.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import rayem
from benchmarks.parsers import without_syntax
from rayem.storage.corpus import Corpus, open_corpus
from rayem.storage.location import locate
from rayem.training import inputs, start

SHARD_MB = 0.13  # about 20,000 words
EPOCHS = 2
LEAST_SHARDS_SEEN = 40  # A student of little text gets more epochs, or it would learn nothing.
TITLES = {"span": "Span", "nuclearity": "Nuclearity", "full": "Full", "segmentation": "EDUs"}
Point = tuple[int, dict[str, float]]  # words of text, and the scores of its student
Line = list[Point]


def prepared(arguments: Any, teacher: str) -> tuple[Path, Corpus]:
    """The prior needs spaCy's syntax, and a neural teacher only tokens."""
    syntax = {"annotator": "spacy", "annotator_model": arguments.spacy_model}
    options = syntax if teacher == "prior" else {"annotator": "rules"}
    folder = arguments.work / f"corpus-{options['annotator']}"
    if not (folder / "_SUCCESS").exists():
        rayem.prepare(
            arguments.articles, folder, shard_mb=SHARD_MB, workers=arguments.workers, **options
        )
    return folder, open_corpus(locate(folder))


def student(arguments: Any, teacher: str, shards: int, epochs: int) -> Point:
    """The words in the corpus's first shards, and the scores of a small network trained on them."""
    folder, corpus = prepared(arguments, teacher)
    name, part = Path(teacher).name, replace(corpus, shards=corpus.shards[:shards])
    run, settings = arguments.work / f"{name}-{shards}-{epochs}", {"syntax_dropout": 1}
    if not (run / "_SUCCESS").exists():
        with (
            patch.object(inputs, "gather_corpus", return_value=part),
            patch.object(start, "recipe_and_start", lambda request, *_: (request.recipe, None)),
        ):
            settings |= {"epochs": epochs, "batch_size": 4, "shuffle_shards": 32}
            options = {"max_words": 10**9, "workers": arguments.workers}
            rayem.train(folder, run, teacher=teacher, settings=settings, **options)
    texts = (shard.read(text=True)["edus"].to_pylist() for shard in part.shards)
    words = sum(len(edu["text"].split()) for text in texts for edus in text for edu in edus)
    found = without_syntax(run, arguments.data / "gum/dev")
    cells = (f"{found[name]:.1f}" if name in found else "" for name in TITLES)
    print(f"| {name} | {words:,} | {epochs} | {' | '.join(cells)} |", flush=True)
    return words, found


def students(arguments: Any, teacher: str) -> Line:
    everything = len(prepared(arguments, teacher)[1].shards)
    sizes = [*(size for size in (1, 3, 10, 30, 100) if size < everything), everything]
    return [student(arguments, teacher, n, max(EPOCHS, LEAST_SHARDS_SEEN // n)) for n in sizes]


def control(arguments: Any, teacher: str) -> Point:
    return student(arguments, teacher, 1, EPOCHS * len(prepared(arguments, teacher)[1].shards))


def draw(lines: dict[str, Line], control: Point, file: Path) -> None:
    import matplotlib.pyplot as plt
    from matplotlib.ticker import LogLocator

    plt.rcParams["svg.fonttype"] = "none"
    figure, panels = plt.subplots(1, len(TITLES), figsize=(11, 3.3), layout="constrained")
    for panel, (measure, title) in zip(panels, TITLES.items(), strict=True):
        for k, (teacher, line) in enumerate(lines.items()):
            if points := [(words, found[measure]) for words, found in line if measure in found]:
                panel.plot(*zip(*points, strict=True), f"C{k}o-", label=f"taught by {teacher}")
        if measure in control[1]:
            panel.plot(control[0], control[1][measure], "C0x", label="control: as many updates")
        panel.set(title=f"{title} F1", xscale="log")
        panel.xaxis.set_major_locator(LogLocator(subs=(2, 6)))
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.minorticks_off()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.supxlabel("Words of unlabeled text", fontsize="medium")
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds gum/")
    parser.add_argument("articles", type=Path, help="unlabeled text, in random order")
    parser.add_argument("--teachers", nargs="+", default=["large"], help="large, runs, en or prior")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--workers", default="0")
    parser.add_argument("--work", type=Path, default=Path("build/more-text"))
    arguments = parser.parse_args()
    logging.getLogger("rayem").setLevel(logging.ERROR)
    arguments.work.mkdir(parents=True, exist_ok=True)
    print(f"| Teacher | Words | Epochs | {' | '.join(TITLES.values())} |\n{'|---' * 7}|")
    lines = {Path(teacher).name: students(arguments, teacher) for teacher in arguments.teachers}
    draw(lines, control(arguments, arguments.teachers[0]), arguments.work / "more-text.svg")
    print(f"\nThe plot is {arguments.work / 'more-text.svg'}.")


if __name__ == "__main__":
    main()
