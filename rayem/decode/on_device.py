"""Span marginals and CKY for scores that are on a GPU, by the Triton kernels.

`marginals.py` and `cky.py` do the same on a CPU. Scores have one value for each of `cells`.
"""

import torch
from torch import Tensor

from rayem.core.batch import Ints
from rayem.core.forest import Forest, unsplit
from rayem.decode import kernels
from rayem.decode.charts import Charts
from rayem.decode.gpu import to_device


def span_marginals(left: Tensor, right: Tensor, charts: Charts) -> Tensor:
    """A span [i, j) splits at k with the probability softmax(left[i, k] + right[k, j])."""
    found, weights = torch.empty_like(left), torch.empty_like(left)
    kernels.for_each_chart(kernels.marginals, charts, left, right, weights, found)
    return found


def best_trees(scores: Tensor, charts: Charts, opens: Ints) -> Forest:
    """The trees whose spans' scores have the largest sum. They come back in one copy."""
    forest, cuts, first = (to_device(a, scores.device) for a in (unsplit(opens), *charts[:2]))
    splits = torch.empty_like(scores, dtype=torch.int32)
    kernels.for_each_chart(kernels.cky, charts, scores.clone(), splits, cuts, first, forest)
    return forest.cpu().numpy()
