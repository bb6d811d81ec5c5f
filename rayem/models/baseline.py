"""The parsers that need no training: the prior, and the paper's initialisers."""

import zlib
from dataclasses import dataclass

import numpy as np

from rayem.core.batch import Batch
from rayem.core.forest import Forest
from rayem.models.parser import Parser
from rayem.models.prior.initialisers import PRIOR, check_name, initial_trees


@dataclass
class Baseline(Parser):
    name: str = PRIOR
    seed: int = 0

    def __post_init__(self) -> None:
        check_name(self.name)

    def spans(self, batch: Batch) -> Forest:
        """A random tree depends on the document's id, and not on the rest of the batch."""
        seeds = np.array([zlib.crc32(f"{self.seed} {id}".encode()) for id in batch.ids])
        return initial_trees(self.name, batch, seeds)
