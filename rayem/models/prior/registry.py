"""Initialisers by name. Each is also a baseline parser."""

import numpy as np

from rayem.core.batch import Batch, Ints
from rayem.core.errors import UsageError
from rayem.core.forest import Forest
from rayem.decode.heights import from_heights
from rayem.models.prior import branching
from rayem.models.prior.prior import prior_trees

PRIOR = "prior"
_IGNORE = "X"
_RULES = {
    "RB": branching.right_branching,
    "LB": branching.left_branching,
    "BU": branching.random_branching,
    "TD": branching.random_branching,
    "RB2": branching.root_first,
}
_ANYWHERE = ("RB", "LB", "BU", "TD")
_LEVELS = {
    "SENTENCE": (*_ANYWHERE, "RB2", _IGNORE),
    "PARAGRAPH": (*_ANYWHERE, _IGNORE),
    "DOCUMENT": _ANYWHERE,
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
