"""Which child of each node is the nucleus, without labels."""

import numpy as np
from numpy.typing import NDArray

from rayem.core.batch import PARAGRAPH, Batch
from rayem.core.forest import NUCLEARITY, Forest


def nuclearity(batch: Batch, forest: Forest) -> NDArray[np.int8]:
    """For each row of the forest, an index into `NUCLEARITY`."""
    both, left = NUCLEARITY.index("NN"), NUCLEARITY.index("NS")
    return np.where(batch.opens >= PARAGRAPH, both, left).astype(np.int8)
