"""Passages beside other splitters, in retrieval with BM25. Needs the `benchmarks` extra.

    python -m benchmarks.passages DATA [--model RUN | --baseline prior]

DATA has `questions.jsonl` and the texts that it names. A line has `question`, `text` (the name of
a .txt file) and `answers` (pairs of offsets). All texts go into one index.
"""

import argparse
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import semchunk
from langchain_text_splitters import RecursiveCharacterTextSplitter
from rank_bm25 import BM25Okapi

import rayem

BUDGETS = (200, 400, 800, 1600)  # characters a passage
RETRIEVED = (1000, 2000, 4000)  # characters a question; recall is the mean over these

Question = dict
Splitter = Callable[[str, int], list[tuple[int, int, str]]]  # offsets, and extra words to index


class Scores(NamedTuple):
    recall: np.ndarray  # for each question, the share of its answers' characters retrieved
    whole: np.ndarray  # for each question, how many of its answers lie within one passage


def score(split: Splitter, budget: int, texts: dict[str, str], questions: list[Question]) -> Scores:
    pieces = [(name, *piece) for name in texts for piece in split(name, budget)]
    index = BM25Okapi([_words(f"{extra} {texts[name][a:b]}") for name, a, b, extra in pieces])
    recall, whole = [], []
    for question in questions:
        answers = [_stripped(texts[question["text"]], *answer) for answer in question["answers"]]
        own = [(a, b) for name, a, b, _ in pieces if name == question["text"]]
        whole.append(sum(any(a <= start and end <= b for a, b in own) for start, end in answers))
        wanted = {(question["text"], k) for answer in answers for k in range(*answer)}
        best = np.argsort(-index.get_scores(_words(question["question"])), kind="stable")
        read: list[tuple[str, int]] = []
        for name, a, b, _ in (pieces[k] for k in best):
            read += ((name, k) for k in range(a, b))
            if len(read) >= max(RETRIEVED):
                break
        recall.append(np.mean([len(wanted & set(read[:n])) / len(wanted) for n in RETRIEVED]))
    return Scores(np.array(recall), np.array(whole))


def splitters(texts: dict[str, str], parser: rayem.Parser) -> dict[str, Splitter]:
    trees = {name: parser.parse(text) for name, text in texts.items()}

    def by_semchunk(name: str, budget: int) -> list[tuple[int, int, str]]:
        _, offsets = semchunk.chunk(texts[name], budget, len, memoize=False, offsets=True)
        return [(start, end, "") for start, end in offsets]

    def by_langchain(name: str, budget: int) -> list[tuple[int, int, str]]:
        splitter = RecursiveCharacterTextSplitter(chunk_size=budget, chunk_overlap=0)
        pieces, end = [], 0
        for piece in splitter.split_text(texts[name]):
            start = texts[name].index(piece, end)
            pieces.append((start, end := start + len(piece), ""))
        return pieces

    return {
        "semchunk": by_semchunk,
        "LangChain": by_langchain,
        "rayem": lambda name, budget: [(p.start, p.end, "") for p in trees[name].passages(budget)],
        "rayem, headings indexed": lambda name, budget: [
            (p.start, p.end, " ".join(p.headings)) for p in trees[name].passages(budget)
        ],
    }


def load(data: Path) -> tuple[dict[str, str], list[Question]]:
    questions = [json.loads(line) for line in (data / "questions.jsonl").read_text().splitlines()]
    names = sorted({question["text"] for question in questions})
    return {name: (data / f"{name}.txt").read_text() for name in names}, questions


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _stripped(text: str, start: int, end: int) -> tuple[int, int]:
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("data", type=Path)
    flags.add_argument("--model")
    flags.add_argument("--baseline")
    chosen = flags.parse_args()
    texts, questions = load(chosen.data)
    parser = rayem.load(chosen.model, baseline=chosen.baseline, annotator="rules")
    answers = sum(len(question["answers"]) for question in questions)
    print(f"{len(questions)} questions, {answers} answers. Recall / answers left whole, in %.\n")
    print("| Splitter |", *(f"{budget:,} |" for budget in BUDGETS), "Mean |")
    print("|---" * (len(BUDGETS) + 2) + "|")
    recalls = {}
    for name, split in splitters(texts, parser).items():
        found = [score(split, budget, texts, questions) for budget in BUDGETS]
        cells = [(100 * s.recall.mean(), 100 * s.whole.sum() / answers) for s in found]
        print(f"| {name} |", *(f"{a:.1f} / {b:.1f} |" for a, b in [*cells, np.mean(cells, 0)]))
        recalls[name] = 100 * np.mean([s.recall for s in found], 0)
    print()
    for name in (name for name in recalls if name != "rayem"):
        lead = recalls["rayem"] - recalls[name]
        margin = 1.96 * lead.std(ddof=1) / len(lead) ** 0.5
        print(f"Mean recall of rayem less that of {name}: {lead.mean():+.1f} ± {margin:.1f} (95%)")


if __name__ == "__main__":
    main()
