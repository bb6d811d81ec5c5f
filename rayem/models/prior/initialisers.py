"""The paper's initial trees, by name. A rule gives each gap a height; the highest splits first."""

import numpy as np

from rayem.core.batch import SENTENCE, Batch, Floats, Ints
from rayem.core.errors import UsageError
from rayem.core.forest import Forest
from rayem.decode.heights import from_heights
from rayem.models.prior.heads import edu_heads
from rayem.models.prior.prior import prior_trees

PRIOR = "prior"
_IGNORE = "X"
_ANYWHERE = ("RB", "LB", "BU", "TD")
_LEVELS = {
    "SENTENCE": (*_ANYWHERE, "RB2", _IGNORE),
    "PARAGRAPH": (*_ANYWHERE, _IGNORE),
    "DOCUMENT": _ANYWHERE,
}


def right_branching(batch: Batch, seeds: Ints) -> Floats:
    return np.zeros(len(batch.opens))  # of equal gaps, the leftmost is split first


def left_branching(batch: Batch, seeds: Ints) -> Floats:
    return _positions(batch) / 2.0**32


def random_branching(batch: Batch, seeds: Ints) -> Floats:
    """Both `TD` and `BU`: to split at random gaps, or close them, is to put them in random order.

    A height is a hash of the document's seed and the gap's place, so batching cannot change it.
    """
    keys = np.repeat(_mix(np.asarray(seeds).astype(np.uint64)), np.diff(batch.document_edus))
    return (_mix(keys + _positions(batch).astype(np.uint64)) >> np.uint64(24)) / 2.0**40


def root_first(batch: Batch, seeds: Ints) -> Floats:
    """`RB2`: the highest gap is the one before the EDU that holds the sentence's root."""
    rooted = np.flatnonzero(batch.heads[edu_heads(batch)] < 0)
    sentence = np.cumsum(batch.opens >= SENTENCE)[rooted]
    heights = np.zeros(len(batch.opens))
    heights[rooted[np.diff(sentence, prepend=0) > 0]] = 0.5  # merged sentences have several roots
    return heights


def _positions(batch: Batch) -> Ints:
    edges = batch.document_edus
    return np.arange(edges[-1]) - np.repeat(edges[:-1], np.diff(edges))


def _mix(keys: np.ndarray) -> np.ndarray:
    """One step of the SplitMix64 generator."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


_RULES = {
    "RB": right_branching,
    "LB": left_branching,
    "BU": random_branching,
    "TD": random_branching,
    "RB2": root_first,
}


def check_name(name: str) -> None:
    rules = name.split("_")
    fits = [rule in allowed for rule, allowed in zip(rules, _LEVELS.values(), strict=False)]
    if name != PRIOR and not (len(rules) == len(_LEVELS) and all(fits)):
        choices = "; ".join(f"{level}: {', '.join(known)}" for level, known in _LEVELS.items())
        raise UsageError(
            f"There is no initialiser {name!r}. Use {PRIOR}, or one rule for each of "
            f"SENTENCE_PARAGRAPH_DOCUMENT, as in RB2_RB_LB ({choices})."
        )


def initial_trees(name: str, batch: Batch, seeds: Ints) -> Forest:
    """The named initialiser's trees. `seeds` has one entry a document, for the random rules."""
    check_name(name)
    if name == PRIOR:
        return prior_trees(batch)
    heights = np.zeros(len(batch.opens))
    taken = -1  # gaps up to this level have their rule; an ignored level goes to the next rule
    for level, rule in enumerate(name.split("_")):
        if rule != _IGNORE:
            heights = np.where(batch.opens > taken, level + _RULES[rule](batch, seeds), heights)
            taken = level
    return from_heights(heights, batch.opens)
