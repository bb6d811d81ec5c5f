"""How sure a micro-averaged F1 is. The document is the unit of sampling, and the seed is fixed.

A tally is an array `[documents, 2]`: the matched spans, and the predicted and gold spans together.
"""

from collections.abc import Iterator

import numpy as np

from rayem.core.batch import Floats

DRAWS = 10_000
CELLS = 1 << 20  # random numbers held at a time


def f1(totals: Floats) -> Floats:
    return 200 * totals[..., 0] / np.maximum(totals[..., 1], 1e-9)


def interval(tally: Floats, other: Floats | None = None) -> list[float]:
    """The 95% percentile bootstrap interval of F1, or of its lead over another tally's."""
    rng = np.random.default_rng(0)
    scores = []
    for draws in _pieces(len(tally)):
        picks = rng.integers(len(tally), size=(draws, len(tally)))
        behind = 0 if other is None else f1(other[picks].sum(1))
        scores.append(f1(tally[picks].sum(1)) - behind)
    return [float(edge) for edge in np.percentile(np.concatenate(scores), [2.5, 97.5])]


def paired_p(tally: Floats, other: Floats) -> float:
    """Two-sided: how often swapping the systems' documents at random gives as large a lead."""
    rng = np.random.default_rng(0)
    ours, theirs = tally.sum(0), other.sum(0)
    lead, as_large = abs(f1(ours) - f1(theirs)), 0
    for draws in _pieces(len(tally)):
        moved = rng.integers(2, size=(draws, len(tally))) @ (other - tally)
        as_large += int((abs(f1(ours + moved) - f1(theirs - moved)) >= lead - 1e-9).sum())
    return (as_large + 1) / (DRAWS + 1)


def _pieces(documents: int) -> Iterator[int]:
    step = max(CELLS // documents, 1)
    return (min(step, DRAWS - done) for done in range(0, DRAWS, step))
