"""Dealing documents into groups of equal cost."""

import heapq

import numpy as np

from rayem.core.batch import Ints


def deal(costs: Ints, groups: int) -> tuple[Ints, Ints]:
    """Each item, the largest first, joins the lightest group. Returns it, and its load before."""
    group, before = np.empty_like(costs), np.empty_like(costs)
    loads = [(0, k) for k in range(groups)]
    order = np.argsort(-costs, kind="stable")
    placed = [
        heapq.heapreplace(loads, (loads[0][0] + cost, loads[0][1]))
        for cost in costs[order].tolist()
    ]
    before[order], group[order] = np.array(placed).T
    return group, before
