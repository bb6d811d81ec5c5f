"""Adam for some rows of a table, compiled. In torch, copying them out and back takes longest."""

import numpy as np
from numba import njit

from rayem.core.batch import Floats, Ints

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@njit(cache=True, error_model="numpy")
def row_adam(
    weights: Floats,
    mean: Floats,
    square: Floats,
    rows: Ints,
    gradients: Floats,
    rate: float,
    decay: float,
    step: float,
) -> None:
    """The update numbered `step`, from 1. The rows are distinct, and each has a gradient."""
    f = np.float32
    size, spread = f(rate / (1 - BETA1**step)), f(1 / np.sqrt(1 - BETA2**step))
    for k, row in enumerate(rows):
        w, m, s, given = weights[row], mean[row], square[row], gradients[k]
        for j in range(len(w)):
            gradient = given[j] + f(decay) * w[j]
            m[j] += f(1 - BETA1) * (gradient - m[j])
            s[j] = f(BETA2) * s[j] + f(1 - BETA2) * gradient * gradient
            w[j] -= size * m[j] / (np.sqrt(s[j]) * spread + f(EPSILON))
