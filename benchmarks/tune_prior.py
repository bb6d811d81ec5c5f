"""Fits the prior's weights to the gold trees of GUM train and GCDT train, and prints them.

    python -m benchmarks.tune_prior DATA --spacy-model en_core_web_sm > weights-2.json

Put the file in `rayem/models/prior/`, and raise `LATEST` in `weights.py` there.

The weights maximise the probability of the gold splits, under the model of
`models/prior/splits.py`. No dev document is read.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.treebanks import Treebank, load
from rayem.core.batch import DOCUMENT, Floats, Ints, ranges
from rayem.core.forest import Forest, nodes
from rayem.models.prior import prior
from rayem.models.prior.cues import Cues, clause_cues, sentence_cues, syntax_cues
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.headings import BODY, CLAUSE, gap_levels
from rayem.models.prior.nuclearity import arc_votes, clause_votes, sentence_votes
from rayem.models.prior.weights import CueWeights, cue_weights
from rayem.options import InputOptions

SLOPES = {CLAUSE: (0.9, 0.1), BODY: (0.8, 0.2)}  # rounded from a fit that left them free
PENALTY = 2.0  # on the squared weights


def gold_splits(bank: Treebank, level: int) -> tuple[Ints, Floats, Ints, Ints]:
    """Every choice of a split at this level: the candidate gaps, the slopes' share of their
    heights, the number of candidates in each choice, and the right one's index among all."""
    levels = np.where(bank.batch.opens == DOCUMENT, np.inf, gap_levels(bank.batch))
    at = np.flatnonzero(levels >= level)
    widths = bank.gold[at].sum(1)
    pending = list(pairwise([*np.flatnonzero(levels[at] > level), len(at)]))
    choices = []
    while pending:
        i, j = pending.pop()
        if j - i > 2:
            k = i + 1 + int(widths[i + 1 : j].argmax())
            choices.append((i, k, j))
            pending += (i, k), (k, j)
    start, split, end = np.array(choices).T
    counts = end - start - 1
    gaps = ranges(start + 1, counts)
    left, right = gaps - np.repeat(start, counts), np.repeat(end, counts) - gaps
    shape = -SLOPES[level][0] * np.log(left) - SLOPES[level][1] * np.log(right)
    return at[gaps], shape, counts, gaps == np.repeat(split, counts)


def fit(banks: Sequence[Treebank], level: int, cues_of: Callable[[Gaps], Cues]) -> dict[str, float]:
    """The weights of the cues of splits at one level."""
    parts = []
    for bank in banks:
        gaps = Gaps(bank.batch)
        cues = cues_of(gaps)
        candidates, *rest = gold_splits(bank, level)
        rows = np.searchsorted(gaps.clauses if level == CLAUSE else gaps.sentences, candidates)
        parts.append((np.stack(list(cues.values()), 1, dtype=float)[rows], *rest))
    return dict(zip(cues, _newton(*map(np.concatenate, zip(*parts, strict=True))), strict=True))


def fit_votes(
    banks: Sequence[Treebank],
    level: int,
    cues_of: Callable[[Gaps, Forest], Cues],
    weights: CueWeights,
) -> dict[str, tuple[float, ...]]:
    """Logistic regression on the nuclearity of those nodes of the prior's that are right."""
    parts = []
    for bank in banks:
        gaps = Gaps(bank.batch)
        forest = prior.trees_from(bank.batch, prior.prior_heights(gaps, weights), weights)
        labels = np.full(len(forest), -1)
        labels[nodes(forest)[1]] = bank.labels(forest)
        labels = labels[gaps.clauses if level == CLAUSE else gaps.sentences]
        cues = cues_of(gaps, forest)
        parts.append((np.stack(list(cues.values()), 1)[labels >= 0], labels[labels >= 0]))
    values, labels = map(np.concatenate, zip(*parts, strict=True))
    # Three candidates a node: NS, which has no weights, then SN and NN.
    values = np.einsum("nc,kl->nkcl", values, np.eye(3)[:, 1:]).reshape(3 * len(labels), -1)
    right = (labels[:, None] == np.arange(3)).ravel()
    found = _newton(values, 0, np.full(len(labels), 3), right)
    return dict(zip(cues, zip(found[::2], found[1::2], strict=True), strict=True))


def _newton(values: Floats, fixed: Floats | int, counts: Ints, right: Ints) -> list[float]:
    """The weights of a softmax over each choice's candidates, to one decimal."""
    starts = np.cumsum(counts) - counts
    found = np.zeros(values.shape[1])
    for _ in range(20):
        odds = np.exp(values @ found + fixed)
        probabilities = odds / np.repeat(np.add.reduceat(odds, starts), counts)
        weighted = values * probabilities[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ values - means.T @ means + PENALTY * np.eye(len(found))
        found -= (
            np.linalg.solve(curvature, values.T @ (probabilities - right) + PENALTY * found) / 2
        )
    return (found.round(1) + 0.0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds gum/ and gcdt/")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--cache", type=Path, default=Path("build/accuracy"))
    arguments = parser.parse_args()
    spacy = InputOptions(annotator="spacy", annotator_model=arguments.spacy_model)
    gum = load(arguments.data, arguments.cache, "gum/train", InputOptions())
    gum_spacy = load(arguments.data, arguments.cache, "gum/train", spacy)
    gcdt = load(arguments.data, arguments.cache, "gcdt/train", InputOptions())

    def with_syntax(gaps: Gaps) -> Cues:
        return clause_cues(gaps) | syntax_cues(gaps)

    schemes = (
        fit([gum], CLAUSE, with_syntax),
        fit([gum_spacy, gcdt], CLAUSE, with_syntax),
        fit([gum, gcdt], CLAUSE, clause_cues),
    )
    sentences = fit([gum, gum.without_paragraphs(), gcdt], BODY, sentence_cues)

    clauses = {name: tuple(column.get(name, 0.0) for column in schemes) for name in schemes[0]}
    # Nuclearity is fitted on the trees that the new weights give.
    slopes = list(SLOPES.values())
    found = replace(cue_weights(), slopes=slopes, clauses=clauses, sentences=sentences)

    def with_arcs(gaps: Gaps, forest: Forest) -> Cues:
        return clause_votes(gaps, forest) | arc_votes(gaps)

    found = replace(
        found,
        parsed_nuclearity=fit_votes([gum, gum_spacy, gcdt], CLAUSE, with_arcs, found),
        bare_nuclearity=fit_votes([gum, gcdt], CLAUSE, clause_votes, found),
        sentence_nuclearity=fit_votes([gum, gcdt], BODY, sentence_votes, found),
    )
    print(json.dumps(asdict(found), indent=1))


if __name__ == "__main__":
    main()
