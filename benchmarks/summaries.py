"""Summaries beside a document's first words, by ROUGE. Needs the `benchmarks` extra.

    python -m benchmarks.summaries GUM/dev [--model RUN | --baseline prior] [--words 50]

The folder has GUM's `conllu/`. Each document is parsed from its plain text, and its summary is
scored against each summary that a person wrote for it. Those scores are averaged.
"""

import argparse
import re
from pathlib import Path

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

import rayem
from rayem.extract.outline import Outline, ends_sentence
from rayem.extract.sentences import count_words as words

MEASURES = ("rouge1", "rouge2", "rougeL")


def load(folder: Path) -> list[tuple[str, list[str]]]:
    """The text and the human summaries of each document that has any."""
    documents = []
    for path in sorted((folder / "conllu").iterdir()):
        data = path.read_text()
        paragraphs = re.split(r"^# newpar$", data, flags=re.MULTILINE)
        lines = (" ".join(re.findall(r"^# text = (.*)", p, re.MULTILINE)) for p in paragraphs)
        if written := re.findall(r"^# meta::summary\d* = \(human\d*\) (.*)", data, re.MULTILINE):
            documents.append(("\n\n".join(filter(None, lines)), written))
    return documents


def first_sentences(tree: rayem.Tree, budget: int) -> str:
    """The first whole sentences that fit, without headings: a lead that can be read."""
    outline = Outline(tree)
    taken: list[str] = []
    for span in outline.body():
        taken.append(outline.prose.text(*span))
        if sum(map(words, taken)) > budget:
            return " ".join(taken[:-1] or taken[0].split()[:budget])
    return " ".join(taken)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("folder", type=Path)
    flags.add_argument("--model")
    flags.add_argument("--baseline")
    flags.add_argument("--words", type=int, default=50)
    chosen = flags.parse_args()
    texts, written = zip(*load(chosen.folder), strict=True)
    parser = rayem.load(chosen.model, baseline=chosen.baseline, annotator="rules")
    trees, budget = list(parser.parse_many(texts)), chosen.words
    systems = {
        f"The first {budget} words": [" ".join(text.split()[:budget]) for text in texts],
        "The first whole sentences": [first_sentences(tree, budget) for tree in trees],
        "rayem": [" ".join(edu.text for edu in tree.summary(budget, words)) for tree in trees],
    }
    scorer = RougeScorer(MEASURES, use_stemmer=True)
    print(f"{len(texts)} documents, {sum(map(len, written))} human summaries. F1, stemmed.\n")
    print("| Summary | ROUGE-1 | ROUGE-2 | ROUGE-L | Words | End a sentence |")
    print("|---" * 6 + "|")
    rouge1 = []
    for name, summaries in systems.items():
        found = [
            [scorer.score(target, summary) for target in targets]
            for summary, targets in zip(summaries, written, strict=True)
        ]
        scores = [
            [np.mean([100 * s[m].fmeasure for s in each]) for each in found] for m in MEASURES
        ]
        cells = [*np.mean(scores, 1), np.mean(list(map(words, summaries)))]
        ended = sum(map(ends_sentence, summaries))
        print(f"| {name} |", *(f"{cell:.1f} |" for cell in cells), f"{ended} of {len(texts)} |")
        rouge1.append(np.array(scores[0]))
    lead = rouge1[-1] - rouge1[0]
    margin = 1.96 * lead.std(ddof=1) / len(lead) ** 0.5
    print(f"\nROUGE-1 of rayem less the first words': {lead.mean():+.1f} ± {margin:.1f} (95%)")


if __name__ == "__main__":
    main()
