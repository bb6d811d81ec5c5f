"""Can a transformer that reads no tree beat its teacher, the prior with spaCy's syntax?

usage: python -m benchmarks.beat_the_teacher DATA ARTICLES.jsonl.gz [--spacy-model NAME]

DATA holds gum/. Each round of EM is one epoch over articles that no round before it saw.
Runs are kept in --work, so the command can be stopped.
"""

import argparse
import gzip
import logging
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import rayem
from benchmarks.study import Study
from benchmarks.treebanks import Treebank
from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import nuclearity_of
from rayem.models import registry
from rayem.models.committee import committee_parse

ARTICLES = 330  # in a round: about 200,000 words
SETTINGS = {
    "encoder": "hf:distilbert/distilroberta-base",
    "frozen_layers": 2,
    "bfloat16": True,
    "epochs": 1,
}


def train(study: Study, articles: Path, name: str, part: int, **options: Any) -> str:
    text, run = study.work / f"articles-{part}.jsonl", study.work / name
    with gzip.open(articles) as lines:
        text.write_bytes(b"".join(islice(lines, part * ARTICLES, (part + 1) * ARTICLES)))
    if not (run / "_SUCCESS").exists():
        options |= study.spacy | {"recipe": "transformer", "settings": SETTINGS, "workers": 0}
        rayem.train(text, run, **options)
    return str(run)


def f1(members: list[str], dev: Treebank) -> str:
    _, trees = committee_parse([registry.named(name).parser() for name in members], dev.batch)
    roles = np.array([NUCLEARITY.index(nuclearity_of(label)) for label in trees.labels.values])
    return f"{dev.f1(trees.forest):.1f} / {dev.f1(trees.forest, roles[trees.labels.codes]):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds gum/")
    parser.add_argument("articles", type=Path, help="unlabeled text, in random order")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--work", type=Path, default=Path("build/beat-the-teacher"))
    given = parser.parse_args()
    logging.getLogger("rayem").setLevel(logging.ERROR)
    study = Study(given.data, given.spacy_model, given.work)
    conditions = [study.dev("gum", annotator) for annotator in ("spacy", "rules")]

    def row(name: str, *members: str) -> None:
        print(f"| {name} | {' | '.join(f1([*members], dev) for dev in conditions)} |", flush=True)

    print("| Span / nuclearity | spaCy's syntax | No syntax |\n|---|---|---|")
    row("The prior", "prior")
    first = train(study, given.articles, "first", 0, teacher="prior")
    row("Round 1, taught by the prior", first)
    row("The two as a committee", "prior", first)
    for name, teachers in (("that committee", ["prior", first]), ("the prior alone", ["prior"])):
        options = {"teacher": teachers, "start": first}
        row(f"Round 2, taught by {name}", train(study, given.articles, name, 1, **options))


if __name__ == "__main__":
    main()
