"""Prints the tables of docs/accuracy.md for the prior and for the recipes of the paper's model.

    python -m benchmarks.accuracy DATA --spacy-model en_core_web_sm

DATA holds gum/ and gcdt/. Only the two rows that say so train on gold trees or stop on a dev set.
Corpora and models are kept in --work, so the command goes on where it was stopped; delete that
folder after a change to rayem.
"""

import argparse
import logging
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import mean, stdev
from unittest.mock import patch

import numpy as np

from benchmarks.study import Study
from benchmarks.treebanks import Treebank
from rayem.decode.heights import from_heights
from rayem.models.parser import Parser
from rayem.models.prior import lexicon
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.headings import gap_levels
from rayem.models.prior.initialisers import initial_trees
from rayem.models.prior.nuclearity import nuclearity
from rayem.models.prior.prior import prior_heights, prior_trees
from rayem.models.prior.weights import cue_weights

PRETRAINED = "hf:sentence-transformers/all-MiniLM-L6-v2"


def table(title: str, *columns: str) -> None:
    print(f"\n{title}\n\n| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")


def row(name: str, *cells: float | list[float] | str) -> None:
    def spell(cell: float | list[float] | str) -> str:
        if isinstance(cell, list):
            return f"{mean(cell):.1f} ± {stdev(cell):.1f}"
        return cell if isinstance(cell, str) else f"{cell:.1f}"

    print(f"| {name} | {' | '.join(map(spell, cells))} |", flush=True)


def scores(models: Iterable[Parser], bank: Treebank) -> list[float]:
    return [bank.f1(model.spans(bank.batch)) for model in models]


def main_table(study: Study) -> None:
    table("Span F1 on dev", "Paper's start", "`prior`")
    gold, spacy, bare, flat = study.conditions()
    for name, bank in (
        ("GUM, gold syntax", gold),
        ("GUM, spaCy syntax", spacy),
        ("GUM, no syntax", bare),
        ("GUM, gold syntax, no paragraphs", flat),
        ("GCDT (Chinese), automatic syntax", study.dev("gcdt")),
    ):
        start = "RB2_RB_LB" if name.startswith("GUM") else "RB2_X_RB"
        paper = bank.f1(initial_trees(start, bank.batch, np.zeros(len(bank.batch), np.int64)))
        row(name, paper, bank.f1(prior_trees(bank.batch)))
    for name, bank in (("gold", gold), ("spaCy", spacy)):
        forest = prior_trees(bank.batch)
        prior = bank.f1(forest, nuclearity(bank.batch, forest, cue_weights()))
        row(f"Span + nuclearity, {name} syntax", "", prior)


def other_recipes(study: Study) -> None:
    table("Span F1 on GUM dev, gold syntax", "Hashed vectors", "Pretrained vectors")
    bank, folder = study.dev("gum"), study.data / "gum"
    dev = {"dev": str(folder / "dev/conllu"), "dev_gold": str(folder / "dev/dis-nary")}
    gold = {"gold": str(folder / "train/dis-binary")}
    for name, recipe, options, settings in (
        ("`paper`", "paper", {}, {}),
        ("`paper`, best epoch on dev", "paper", dev, {}),
        ("`paper`, supervised", "paper", gold, {"init": "gold"}),
    ):
        both = settings, settings | {"vectors": PRETRAINED}
        row(name, *(scores(study.models("gum", recipe, options, **s), bank) for s in both))


def prior_ablations(study: Study) -> None:
    table("The prior, less one part", "Gold syntax", "spaCy syntax", "No syntax", "No paragraphs")
    banks = study.conditions()

    def without(name: str, pattern: str) -> None:
        silenced = {cue: 0.0 for cue in cue_weights().sentences if re.search(pattern, cue)}
        with patch.dict(cue_weights().sentences, silenced):
            row(name, *(bank.f1(prior_trees(bank.batch)) for bank in banks))

    without("All of it", "^$")
    without("No lexical cohesion", "^cohesion")
    without("No paragraph cues", "paragraph")
    marks = {word: kind for word, kind in lexicon._KINDS.items() if kind < lexicon.Kind.WORD}
    with patch.dict(lexicon._KINDS, marks, clear=True):
        lexicon._entry.clear()
        without("No word lists", "^$")
    lexicon._entry.clear()

    def greedy(bank: Treebank) -> float:
        heights = prior_heights(Gaps(bank.batch), cue_weights()) + 100.0 * gap_levels(bank.batch)
        return bank.f1(from_heights(heights, bank.batch.opens))

    row("Always the highest gap", *map(greedy, banks))


_PARTS = main_table, other_recipes, prior_ablations
PARTS = {part.__name__: part for part in _PARTS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds gum/ and gcdt/")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--work", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    logging.getLogger("rayem").setLevel(logging.ERROR)
    study = Study(arguments.data, arguments.spacy_model, arguments.work)
    for name in arguments.only:
        PARTS[name](study)


if __name__ == "__main__":
    main()
