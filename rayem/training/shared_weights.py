"""On one machine, the workers read the trainer's weights in place, from a file that all map.

The trainer changes them only when every gradient of the batch has reached it, and a worker reads
them only after that update has returned.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Floats

Weights = Floats | Path  # as the workers get them


@contextmanager
def weights_file() -> Iterator[Path]:
    with TemporaryDirectory(prefix="rayem-weights-", ignore_cleanup_errors=True) as folder:
        yield Path(folder, "weights")


def move_into(file: Path, weights: Tensor) -> None:
    """From now on, each change of this tensor shows in the file."""
    weights.numpy().tofile(file)
    weights.data = torch.from_numpy(np.memmap(file, np.float32, "r+"))


def read(weights: Weights) -> Floats:
    return _mapped(weights) if isinstance(weights, Path) else weights


@lru_cache(1)
def _mapped(file: Path) -> Floats:
    return np.memmap(file, np.float32, "r")
