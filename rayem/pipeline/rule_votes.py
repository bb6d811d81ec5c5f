"""Where the rules know something of EDUs that a packaged model does not, they vote with it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rayem.core.batch import Floats
from rayem.core.languages import ENGLISH
from rayem.text.draft import Draft
from rayem.text.segment import segment


class Vote(NamedTuple):
    """What is added to the model's logit for a cut."""

    where_they_cut: float
    elsewhere: float
    needs_syntax: bool = False


# By model and language. The English rules read syntax, which the model's EDUs do not. The German
# and Spanish ones follow treebanks that cut more coarsely than those from which the model learned.
VOTES = {
    ("en", "en"): Vote(2, -2, needs_syntax=True),
    ("multi", "de"): Vote(2, -6),
    ("multi", "es"): Vote(3, -20),
}


def rule_votes(model: str, drafts: Sequence[Draft]) -> Floats:
    """[tokens] of all the drafts."""
    parts = []
    for draft in drafts:
        tokens, language = draft.tokens, draft.language or ENGLISH
        parts.append(votes := np.zeros(len(tokens.words), np.float32))
        vote = VOTES.get((model, language))
        if vote and (not vote.needs_syntax or any(tokens.relations)):
            votes[:] = vote.elsewhere
            votes[segment(tokens, language)] = vote.where_they_cut
    return np.concatenate(parts)
