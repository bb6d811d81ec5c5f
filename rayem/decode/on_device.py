"""Span marginals and CKY for scores that are on a GPU, by the Triton kernels.

`marginals.py` and `cky.py` do the same on a CPU. Scores have one value for each of `cells`.
"""

import torch
from torch import Tensor

from rayem.core.batch import Ints
from rayem.core.forest import Forest, unsplit
from rayem.decode import kernels
from rayem.decode.charts import Charts


def span_marginals(left: Tensor, right: Tensor, charts: Charts) -> Tensor:
    """A span [i, j) splits at k with the probability softmax(left[i, k] + right[k, j])."""
    found, weights = torch.empty_like(left), torch.empty_like(left)
    kernels.for_each_chart(kernels.marginals, charts, left, right, weights, found)
    return found


def best_trees(scores: Tensor, charts: Charts, opens: Ints) -> Forest:
    """The trees whose spans' scores have the largest sum. They come back in one copy."""
    return unsplit(opens) + kernels.solve(scores.clone(), charts, len(opens)).cpu().numpy()
