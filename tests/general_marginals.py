"""The prior's trees by the neural parsers' span marginals: the twin of the prior's own loop."""

from unittest.mock import patch

import numpy as np

from rayem.core.batch import DOCUMENT, EDU
from rayem.decode.charts import cells, charts
from rayem.decode.cky import best_trees
from rayem.decode.marginals import span_marginals
from rayem.models.prior import splits


def marginals_of(odds, left, right, allowed):
    spans = cells(allowed)
    as_right = odds[spans.start] * right[spans.width - 1]
    return span_marginals(np.log(left[spans.width - 1]), np.log(as_right), allowed)


def in_the_prior():
    def decode_runs(odds, edges, left, right, forest):
        opens = np.full(len(odds), EDU, np.int8)
        opens[edges[:-1]] = DOCUMENT
        allowed = charts(opens, sentences=False, paragraphs=False)
        found = best_trees(marginals_of(odds, left, right, allowed), allowed, opens)
        forest[opens == EDU] = found[opens == EDU]

    return patch.object(splits, "_decode_runs", decode_runs)
