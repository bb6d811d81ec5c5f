"""--max-chart-units, which binds only the models whose charts have no bound of their own."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rayem.core.batch import PARAGRAPH, SENTENCE, Batch, Ints


def too_wide(most: int) -> str:
    return (
        f"this model would need a chart of over {most:,} units. "
        "Split the document, into chapters for instance, or raise --max-chart-units."
    )


def narrowed(batch: Batch, documents: Ints, most: int) -> Batch:
    """In these documents, a sentence or paragraph of over `most` units is cut into equal parts."""
    opens = batch.opens.copy()
    for document in documents:
        own = opens[slice(*batch.document_edus[document : document + 2])]
        for level in (SENTENCE, PARAGRAPH):
            units = np.flatnonzero(own >= level - 1)
            for start, end in pairwise([*np.flatnonzero(own[units] >= level), len(units)]):
                parts = -(-(end - start) // most)
                own[units[start + np.arange(1, parts) * (end - start) // parts]] = level
    return replace(batch, opens=opens)
