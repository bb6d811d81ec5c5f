"""The geometry of a small line chart."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 46, 308, 16, 146  # the plot within a 320 by 170 picture


def chart(
    epochs: Sequence[int],
    lines: Mapping[str, Sequence[float | None]],
    level: float | None,
    kept: int,
) -> dict[str, Any] | None:
    """Ticks and points, or None if nothing was measured. Epoch 0 is the start.

    `level` is a value to compare with, and `kept` is the epoch whose model the run keeps.
    """
    values = [value for line in lines.values() for value in line if value is not None]
    if not values:
        return None
    values.append(0 if level is None else level)
    ticks = _ticks(min(values), max(values))

    def x(epoch: int) -> float:
        share = (epoch - epochs[0]) / (epochs[-1] - epochs[0]) if len(epochs) > 1 else 0.5
        return round(LEFT + 8 + share * (RIGHT - LEFT - 16), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (BOTTOM - TOP), 1)

    return {
        "rows": [(y(t), f"{t / 1000:g}k" if abs(t) >= 1000 else f"{t:g}") for t in ticks],
        "epochs": [(x(e), e or "start") for e in epochs[:: math.ceil(len(epochs) / 8)]],
        "kept": x(kept),
        "level": None if level is None else y(level),
        "lines": {
            name: [(x(e), y(v), e, v) for e, v in zip(epochs, line, strict=True) if v is not None]
            for name, line in lines.items()
        },
    }


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers that enclose the range."""
    if high - low < 1e-6 * max(abs(high), 1):
        high = low + max(abs(low) / 50, 1)
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(k * power for k in (1, 2, 5, 10, 20) if k * power >= (high - low) / 4)
    return [k * step for k in range(math.floor(low / step), math.ceil(high / step) + 1)]
