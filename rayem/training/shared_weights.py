"""How the trainer's weights reach the workers.

On one machine, the workers read them in place, from a file that all map. The trainer changes them
only when every gradient of the batch has reached it, and a worker reads them only after that update
has returned. Between machines the dense weights are sent whole, and of a word table each piece gets
only the rows that it reads.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rayem.core.batch import Floats, Ints
from rayem.models.trainable import Trainable

Weights = Floats | Path  # the dense ones, or the file that holds them all
Rows = Sequence[tuple[Ints, Floats]]  # for each table, the numbers of some rows, and their weights


@contextmanager
def weights_file() -> Iterator[Path]:
    with TemporaryDirectory(prefix="rayem-weights-", ignore_cleanup_errors=True) as folder:
        yield Path(folder, "weights")


def move_into(file: Path, weights: Tensor) -> None:
    """From now on, each change of this tensor shows in the file."""
    weights.numpy().tofile(file)
    weights.data = torch.from_numpy(np.memmap(file, np.float32, "r+"))


def split(vector: Any, model: Trainable) -> tuple[Any, list[Any]]:
    """Views of the dense weights and of each table, in a tensor or an array of all weights."""
    tables: list[Any] = []
    end = len(vector)
    for shape in reversed([each.tensor.shape for each in model.learned() if each.sparse]):
        tables.insert(0, vector[end - shape.numel() : end].reshape(shape))
        end -= shape.numel()
    return vector[:end], tables


def read(model: Trainable, weights: Weights, rows: Rows = ()) -> Floats:
    """The vector that a worker's model takes. Rows that were not sent are stale, but unread."""
    if isinstance(weights, Path):
        return _mapped(weights)
    if not rows:
        return weights
    vector = _buffer(sum(each.tensor.numel() for each in model.learned()))
    dense, tables = split(vector, model)
    dense[:] = weights
    for table, (numbers, values) in zip(tables, rows, strict=True):
        table[numbers] = values
    return vector


@lru_cache(1)
def _buffer(size: int) -> Floats:
    return np.zeros(size, np.float32)


@lru_cache(1)
def _mapped(file: Path) -> Floats:
    return np.memmap(file, np.float32, "r")
