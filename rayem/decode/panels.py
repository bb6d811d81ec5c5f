"""Matrix products for a few rows at a time, inside compiled loops.

A BLAS packs its right operand into panels in every call, which for a few rows costs as much as the
product itself. Here that is done once. And a row's last bits do not depend on the other rows.
"""

from typing import Any

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.decode.vector import LANES, MANY_REGISTERS, load, registers, repeat

# ROWS by COLUMNS results are summed in registers.
ROWS, VECTORS = 6, 4 if MANY_REGISTERS else 1
COLUMNS = VECTORS * LANES
IN_A_ROW = tuple(range(ROWS))


def pack(*operands: Floats) -> Floats:
    """Right operands as [panels, rows, COLUMNS]. Each one's last panel is filled up with zeros."""
    blocks = [b[:, k : k + COLUMNS] for b in operands for k in range(0, b.shape[1], COLUMNS)]
    room = np.zeros(len(blocks) * len(blocks[0]) * COLUMNS + LANES, np.float32)
    start = -room.ctypes.data // room.itemsize % LANES  # No vector then lies in two cache lines.
    panels = room[start : start - LANES].reshape(len(blocks), -1, COLUMNS)
    for panel, block in zip(panels, blocks, strict=True):
        panel[:, : block.shape[1]] = block
    return panels


@compiled(inline="always")
def times_panel(a: Floats, shift: int, rows: Ints, count: int, panels: Floats, p: int) -> Any:
    """a[row + shift] @ panels[p] for the first `count` of the ROWS `rows`, in VECTORS each."""
    panel, sums, right = panels[p], registers(0), registers(0)
    for k in range(len(panel)):
        for v in range(VECTORS):
            right[v] = load(panel, k, v * LANES)
        for r in range(ROWS):
            if r < count:
                left = repeat(a, rows[r] + shift, k)
                for v in range(VECTORS):
                    sums[r * VECTORS + v] = sums[r * VECTORS + v] + left * right[v]
    return sums
