"""The weights of the prior's cues, fitted to the gold trees of GUM train and GCDT train.

A trained model stores the weights that it was trained with. A file of weights never changes, since
`legacy` reads it: better weights get the next version.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LATEST = 1
Votes = dict[str, list[float]]  # for each cue, the log odds of SN and of NN against NS


@dataclass(frozen=True)
class CueWeights:
    clauses: dict[str, list[float]]  # inside sentences: with UD, another scheme, and no syntax
    sentences: dict[str, float]  # between sentences
    slopes: list[list[float]]  # at those two levels, the powers of the children's lengths
    bare_nuclearity: Votes  # inside sentences without syntax
    parsed_nuclearity: Votes  # inside sentences with syntax
    sentence_nuclearity: Votes  # between sentences


@cache
def cue_weights(version: int = LATEST) -> CueWeights:
    return CueWeights(**json.loads(Path(__file__).with_name(f"weights-{version}.json").read_text()))
