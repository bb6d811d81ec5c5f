"""What a span earns in decoding beside the network's score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.core.forest import Forest


class Bonuses(NamedTuple):
    locality: float  # divided by the span's number of EDUs
    forests: Ints  # [trees, EDUs + 1, 2], with a last row of zeros
    weights: Floats  # [trees] earned by each span of that forest


def bonuses(edus: int, locality: float, trees: Sequence[tuple[Forest, float]] = ()) -> Bonuses:
    forests = np.zeros((len(trees), edus + 1, 2), np.int32)
    for k, (forest, _) in enumerate(trees):
        forests[k, :edus] = forest
    return Bonuses(float(locality), forests, np.array([w for _, w in trees], np.float32))
