"""From a parser's probabilities, which are too sure, to how often its nodes are right.

This is Platt scaling: a logistic regression on a few signs of doubt.
"""

from collections.abc import Sequence

import numpy as np

from rayem.core.batch import SENTENCE, Batch, Flags, Floats
from rayem.core.forest import Forest
from rayem.core.languages import ENGLISH

# A fit starts from these weights, and few documents move it little.
TYPICAL = (0.65, 0.0, -0.3, -0.4, 0.0, 0.0)
STIFFNESS = 3.0
# How often the prior's span and nuclearity are right without syntax: above the sentence, for two
# EDUs of a sentence, and for more. English is GUM train. The others are its Russian translation
# and GCDT train, averaged.
PRIOR_IN_ENGLISH, PRIOR_IN_OTHERS = (0.25, 0.62, 0.43), (0.13, 0.31, 0.23)


def evidence(batch: Batch, forest: Forest, span: Floats, label: Floats) -> Floats:
    """[nodes, 6] from the probabilities of each node's span, and of each row's roles and class."""
    inner = forest[:, 0] > 0
    above_sentence, two_edus = (each[inner] for each in _kinds(batch, forest))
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


def like_the_prior(batch: Batch, forest: Forest, language: str | None) -> Floats:
    """Each row's confidence, for a teacher that has none of its own."""
    above, two, more = PRIOR_IN_ENGLISH if language == ENGLISH else PRIOR_IN_OTHERS
    return np.select(_kinds(batch, forest), [above, two], more)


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


def _kinds(batch: Batch, forest: Forest) -> list[Flags]:
    """For each row, whether its node is above the sentence, and whether it has just two EDUs."""
    return [batch.opens >= SENTENCE, forest.sum(1) == 2]
