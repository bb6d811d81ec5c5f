"""The dependency arcs that cross each gap between two EDUs of a sentence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rayem.core.batch import Batch, Ints
from rayem.decode.compiling import compiled

# Arcs that reach further than this many EDUs are followed only so far, to keep the cost linear.
MAX_REACH = 32

# Relations of Universal Dependencies, spaCy's English models and the Stanford schemes. A subtype
# counts as its type. In an unknown scheme every arc is "other", and the tree's shape decides.
ROLES = {
    "other": "",
    "ignored": "punct cc p",  # where these hang is a convention of the scheme
    "attribute": "acl relcl rcmod vmod infmod partmod amod",
    "adverbial": "advcl",
    "complement": "ccomp",
    "conjunct": "conj",
    "aside": "parataxis appos dep list",
    "argument": "nsubj nsubjpass csubj obj dobj attr mark aux cop expl case",
}
_ROLE_OF = {name: k for k, names in enumerate(ROLES.values()) for name in names.split()}
_IGNORED, _CONJUNCT = list(ROLES).index("ignored"), list(ROLES).index("conjunct")


@dataclass(frozen=True)
class Arcs:
    """One entry for the gap before each EDU; zeros where no arc crosses it.

    A gap's own arc is the one that spans the fewest EDUs, and of those the nearest to the root.
    """

    crossing: Ints
    depth: Ints  # of the own arc's dependent, in arcs from the root
    length: Ints  # of the own arc, in tokens; negative if the dependent is on the left
    role: Ints  # of the own arc: an index into `ROLES`

    def has(self, role: str) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self.role == list(ROLES).index(role)
        return found


def crossing_arcs(batch: Batch) -> Arcs:
    names = (name.lower().partition(":")[0] for name in batch.dependencies.values)
    roles = np.array([_ROLE_OF.get(name, 0) for name in names], np.int8)
    heads, edu_tokens = batch.heads.astype(np.int64, copy=False), batch.edu_tokens.astype(np.int64)
    return Arcs(*_crossing_arcs(heads, roles.take(batch.dependencies.codes), edu_tokens))


@compiled
def _crossing_arcs(heads: Ints, roles: Ints, edu_tokens: Ints) -> Ints:
    edus = len(edu_tokens) - 1
    found = np.zeros((4, edus), np.int32)
    crossing, depths, lengths, own_roles = found[0], found[1], found[2], found[3]
    reaches = np.zeros(edus, np.int32)
    known = np.zeros(len(heads), np.int32)
    conjuncts = np.zeros(len(heads), np.int32)  # each token's latest
    for edu in range(edus):
        for token in range(edu_tokens[edu], edu_tokens[edu + 1]):
            head = heads[token]
            if head < 0 or edu_tokens[edu] <= head < edu_tokens[edu + 1]:
                continue
            if roles[token] == _IGNORED:
                continue
            if roles[token] == _CONJUNCT and head < token:
                # UD hangs every conjunct on the first. As a chain they branch to the right.
                sibling, conjuncts[head] = conjuncts[head], token
                head = sibling if 0 < sibling < edu_tokens[edu] else head
            left = right = edu
            while head < edu_tokens[left] and edu - left < MAX_REACH:
                left -= 1
            while head >= edu_tokens[right + 1] and right - edu < MAX_REACH:
                right += 1
            reach, depth = right - left, _depth(heads, known, token)
            for gap in range(left + 1, right + 1):
                crossing[gap] += 1
                if crossing[gap] == 1 or (reach, depth) < (reaches[gap], depths[gap]):
                    depths[gap], reaches[gap] = depth, reach
                    lengths[gap], own_roles[gap] = token - head, roles[token]
    return found


@compiled
def _depth(heads: Ints, known: Ints, token: int) -> int:
    """The arcs between a token and its root. Every depth on the way is noted in `known`."""
    ancestor, steps = token, 0
    while heads[ancestor] >= 0 and not known[ancestor] and steps < len(heads):
        ancestor = heads[ancestor]
        steps += 1
    depth = known[ancestor] + steps
    for step in range(steps):
        known[token] = depth - step
        token = heads[token]
    return depth
