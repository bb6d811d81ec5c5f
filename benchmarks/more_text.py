"""Draws F1 on GUM dev against the amount of English text that `large` has labelled.

usage: python -m benchmarks.more_text DATA [WORK]

DATA holds gum/ and text/. The students start from random weights, and learn only from the trees in
treebank/large. A control gets little text, and about as many updates as the student of the most.
The runs and the plot are kept in WORK, so the benchmark can be stopped.
"""

import logging
import sys
from pathlib import Path
from unittest.mock import patch

import rayem
from benchmarks.parsers import without_syntax
from rayem.training import start
from treebank import rows
from treebank.join import joined, save
from treebank.label import tokens_in

# A student of little text gets more epochs, or it would learn nothing.
EPOCHS = {30_000: 32, 100_000: 16, 300_000: 8, 1_000_000: 4, 3_000_000: 2}  # by tokens
CONTROL = 100_000, 60
SETTINGS = {"batch_size": 4, "piece_size": 4, "shuffle_shards": 1000, "syntax_dropout": 1}
TITLES = {"span": "Span", "nuclearity": "Nuclearity", "full": "Full", "segmentation": "EDUs"}
Scores = dict[str, float]


def write_sample(data: Path, tokens: int, texts: Path, trees: Path) -> None:
    """The first documents of one random order, so that each sample holds the smaller ones."""
    english = [row for row in rows.read(rows.LARGE) if row.language == "en"]
    chosen = []
    for text, tree in joined(data, sorted(english, key=lambda row: rows.checksum(row.id)[::-1])):
        chosen.append((text, tree))
        if (tokens := tokens - tokens_in(text)) <= 0:
            return save(chosen, texts, trees)
    sys.exit(f"treebank/large lacks {tokens:,} English tokens.")


def student(data: Path, work: Path, tokens: int, epochs: int) -> Scores:
    texts, trees, corpus, run = (
        work / f"{tokens}-{name}" for name in ("texts.jsonl", "trees.jsonl", "corpus", epochs)
    )
    if not (run / "_SUCCESS").exists():
        if not corpus.exists():
            write_sample(data, tokens, texts, trees)
        rayem.prepare(texts, corpus, edus=trees, annotator="rules", workers=0)
        with patch.object(start, "recipe_and_start", lambda request, *_: (request.recipe, None)):
            rayem.train(corpus, run, gold=trees, settings=SETTINGS | {"epochs": epochs}, workers=0)
    found = without_syntax(run, data / "gum/dev")
    cells = (f"{found[name]:.1f}" for name in TITLES)
    print(f"| {tokens:,} | {epochs} | {' | '.join(cells)} |", flush=True)
    return found


def draw(students: dict[int, Scores], control: Scores, file: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, panels = plt.subplots(1, len(TITLES), figsize=(11, 3.3), layout="constrained")
    for panel, (measure, title) in zip(panels, TITLES.items(), strict=True):
        found = [scores[measure] for scores in students.values()]
        panel.plot(list(students), found, "o-", label="taught by large")
        panel.plot(CONTROL[0], control[measure], "x", label="control: as many updates as the last")
        panel.set(title=f"{title} F1", xscale="log")
        panel.set_xticks(ticks := list(students)[::2], [f"{each:,}" for each in ticks])
        panel.minorticks_off()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    figure.supxlabel("Tokens of unlabeled text", fontsize="medium")
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def main(data: str, work: str = "build/more-text") -> None:
    logging.getLogger("rayem").setLevel(logging.ERROR)
    folders, plot = (Path(data), Path(work)), Path(work, "more-text.svg")
    print(f"| Tokens | Epochs | {' | '.join(TITLES.values())} |\n{'|---' * 6}|")
    students = {tokens: student(*folders, tokens, epochs) for tokens, epochs in EPOCHS.items()}
    draw(students, student(*folders, *CONTROL), plot)
    print(f"\nThe plot is {plot}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
