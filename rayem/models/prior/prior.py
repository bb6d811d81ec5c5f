"""The best training-free parser: weighted cues give each gap a height, and heights give a tree."""

import numpy as np

from rayem.core.batch import Batch, Floats
from rayem.core.forest import Forest
from rayem.models.prior.cues import clause_cues, sentence_cues, syntax_cues, weigh
from rayem.models.prior.gaps import Gaps
from rayem.models.prior.headings import gap_levels
from rayem.models.prior.splits import likeliest_trees
from rayem.models.prior.weights import CueWeights, cue_weights


def prior_trees(batch: Batch) -> Forest:
    weights = cue_weights()
    return trees_from(batch, prior_heights(Gaps(batch), weights), weights)


def prior_heights(gaps: Gaps, weights: CueWeights) -> Floats:
    """[EDUs] the log odds that a span is split at the gap before each EDU."""
    heights = np.zeros(len(gaps.batch.opens), np.float32)
    cues, schemes = clause_cues(gaps) | syntax_cues(gaps), gaps.schemes[gaps.clauses]
    for scheme in np.flatnonzero(np.bincount(schemes)):
        column = {name: row[scheme] for name, row in weights.clauses.items()}
        heights[gaps.clauses] += np.where(schemes == scheme, weigh(cues, column), 0)
    heights[gaps.sentences] = weigh(sentence_cues(gaps), weights.sentences)
    return heights


def trees_from(batch: Batch, heights: Floats, weights: CueWeights) -> Forest:
    """Trees that keep sentences and sections whole, and follow the heights within them."""
    return likeliest_trees(heights, gap_levels(batch), batch.opens, np.array(weights.slopes))
