"""The levels of gaps that the prior never mixes: sentences, then sections by their headings."""

import numpy as np

from rayem.core.batch import EDU, PARAGRAPH, Batch, Ints
from rayem.models.prior.gaps import previous

CLAUSE, BODY = 0, 1
LOWEST_RANK = 6


def gap_levels(batch: Batch) -> Ints:
    """`CLAUSE` inside a sentence, `BODY` between sentences, and higher on each side of a heading.

    A heading opens a section that lasts until the next of its rank or a higher one, and is split
    from that section first. A heading directly under another of its rank is a subtitle.
    """
    levels = (batch.opens != EDU).astype(np.int8)
    at = np.flatnonzero(batch.opens >= PARAGRAPH)
    ranks = np.minimum(batch.headings[at], LOWEST_RANK)
    opening = np.where(ranks > 0, BODY + 2 * (LOWEST_RANK + 1 - ranks), BODY)
    above = previous(opening)
    levels[at] = np.where(opening > above, opening, np.maximum(above - 1, BODY))
    return levels
