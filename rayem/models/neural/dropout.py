"""Dropout that draws its mask several times as fast as torch's own does on a CPU."""

import torch
from torch import Tensor


def dropout(x: Tensor, share: float) -> Tensor:
    """Each random number of 64 bits decides on four values."""
    if not share:
        return x
    bits = x.new_empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
    return x * draws.ge_(int(share * 2**16) - 2**15).to(x.dtype).mul_(1 / (1 - share))
