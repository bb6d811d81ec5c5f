"""How often the prior is right, which stands in for the confidence of a teacher that has none."""

import json
from pathlib import Path

import numpy as np

from rayem.core.batch import SENTENCE, Batch, Floats
from rayem.core.forest import Forest

RATES = json.loads(Path(__file__).with_name("rates.json").read_bytes())


def prior_confidence(batch: Batch, forest: Forest, language: str | None) -> Floats:
    """For each row of the forest, by the kind of its node."""
    own = RATES["languages"].get(language, RATES["other languages"])
    kinds = [batch.opens >= SENTENCE, forest.sum(1) == 2]
    return np.select(kinds, [own["above the sentence"], own["two EDUs"]], own["more EDUs"])
