"""From a parser's probabilities, which are too sure, to how often its nodes are right.

This is Platt scaling: a logistic regression on a few signs of doubt.
"""

from collections.abc import Sequence

import numpy as np

from rayem.core.batch import SENTENCE, Batch, Flags, Floats
from rayem.core.forest import Forest

# A fit starts from these weights, and few documents move it little.
TYPICAL = (0.65, 0.0, -0.3, -0.4, 0.0, 0.0)
STIFFNESS = 3.0


def evidence(batch: Batch, forest: Forest, span: Floats, label: Floats) -> Floats:
    """[nodes, 6] from the probabilities of each node's span, and of each row's roles and class."""
    inner = forest[:, 0] > 0
    above_sentence, two_edus = batch.opens[inner] >= SENTENCE, forest[inner].sum(1) == 2
    label = label[inner]
    span = span.clip(1e-4, 1)
    both = (span * label).clip(1e-4, 1 - 1e-4)
    odds, of_label = np.log(both / (1 - both)), np.log(label.clip(1e-4, 1))
    return np.stack([odds, np.log(span), above_sentence, np.ones_like(span), of_label, two_edus], 1)


def confidence(forest: Forest, signs: Floats, weights: Sequence[float]) -> Floats:
    """For each row of the forest, from the `evidence` of its nodes."""
    rows = np.zeros(len(forest))
    rows[forest[:, 0] > 0] = _logistic(signs, weights)
    return rows


def discounted(agrees: Flags | Floats, teachers_confidence: Floats) -> Floats:
    """The probability that each node is right, from whether a teacher has it, which may err too.

    A student that always agrees is as sure as its teacher. The less often it agrees, the more its
    agreement adds.
    """
    return np.asarray(agrees * teachers_confidence ** agrees.mean())


def fit(signs: Floats, right: Flags | Floats) -> list[float]:
    """The weights that best predict which nodes are right, by Newton's method."""
    weights = np.array(TYPICAL)
    for _ in range(100):
        predicted = _logistic(signs, weights)
        slope = signs.T @ (predicted - right) + STIFFNESS * (weights - TYPICAL)
        curve = signs.T * (predicted * (1 - predicted)) @ signs + STIFFNESS * np.eye(len(weights))
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, 2 * np.abs(step).max())  # A whole step may overshoot.
    return list(weights.round(3).tolist())


def _logistic(signs: Floats, weights: Sequence[float] | Floats) -> Floats:
    return 1 / (1 + np.exp(-(signs * np.asarray(weights)).sum(1)))
