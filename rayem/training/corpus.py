"""The training corpus, shard by shard, and examples: documents with their target trees."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rayem.core.batch import DOCUMENT, Batch, Ints, Strings
from rayem.core.forest import unsplit
from rayem.core.labelled import LabelledTrees
from rayem.core.table import to_batch
from rayem.storage.arrays import Arrays
from rayem.storage.corpus import CorpusShard
from rayem.training.long_documents import cut_long, restrict

_BLANK = Strings.of([""])
# One full stop takes the place of an excluded document, so that the others keep their batches.
_PLACEHOLDER = Batch(
    Strings.of(["."]), _BLANK, _BLANK, _BLANK,
    np.array([-1]), np.arange(2), np.array([DOCUMENT], np.int8), np.zeros(1, np.int8),
)  # fmt: skip


class Examples(NamedTuple):
    batch: Batch
    trees: LabelledTrees

    def take(self, documents: Ints) -> "Examples":
        return Examples(self.batch.take(documents), self.trees.take(self.batch.edus_of(documents)))

    @staticmethod
    def join(parts: Sequence["Examples"]) -> "Examples":
        batches, trees = zip(*parts, strict=True)
        return Examples(Batch.join(batches), LabelledTrees.join(trees))

    def arrays(self) -> Arrays:
        """What is stored: the trees and their EDUs. The text stays in the corpus."""
        return tree_arrays(self.trees) | {"edu_tokens": self.batch.edu_tokens.astype(np.int32)}

    @staticmethod
    def of(batch: Batch, arrays: Arrays) -> "Examples":
        """Format 1 stored no EDUs, since they were always the corpus's."""
        edges = arrays.get("edu_tokens", batch.edu_tokens)
        same = np.array_equal(edges, batch.edu_tokens)
        return Examples(batch if same else batch.with_edus(edges[:-1]), stored_trees(arrays))


def tree_arrays(trees: LabelledTrees) -> Arrays:
    names = np.frombuffer(json.dumps(trees.labels.values).encode(), np.uint8)
    return {"forest": trees.forest, "labels": trees.labels.codes.astype(np.int16), "names": names}


def stored_trees(arrays: Arrays) -> LabelledTrees:
    if "labels" not in arrays:  # format 1
        return LabelledTrees.unlabelled(arrays["forest"])
    names = json.loads(arrays["names"].tobytes())
    return LabelledTrees(arrays["forest"], Strings(arrays["labels"], names))


@dataclass(frozen=True)
class TrainingShard:
    """Its *table* has the corpus's documents, and its *batch* has them with long ones cut."""

    number: int
    stored: CorpusShard
    held: list[int]  # rows of the stored shard that belong to the dev set
    documents: int  # in the batch
    edus: int
    max_edus: int
    excluded: tuple[int, ...] = ()  # documents of the batch that kill their worker
    trial: bool = False  # Documents are being tried out, so nothing of it may be stored.

    def table(self, *, text: bool = False) -> pa.Table:
        return without_rows(self.stored.read(text=text), self.held)

    def batch(self) -> Batch:
        batch = cut_long(to_batch(self.table()), self.max_edus)
        return Batch.join([batch, _PLACEHOLDER]).take(self._order()) if self.excluded else batch

    def origins(self, table: pa.Table) -> Ints:
        """The table's row for each document of the batch."""
        whole = to_batch(table)
        starts = cut_long(whole, self.max_edus).document_edus[:-1]
        return np.searchsorted(whole.document_edus, starts, "right") - 1

    def examples(self, whole: Batch, trees: LabelledTrees) -> Examples:
        """The batch with its trees, from the table's documents and theirs."""
        batch = cut_long(whole, self.max_edus)
        found = Examples(batch, replace(trees, forest=restrict(trees.forest, batch.opens)))
        if not self.excluded:
            return found
        empty = Examples(_PLACEHOLDER, LabelledTrees.unlabelled(unsplit(_PLACEHOLDER.opens)))
        return Examples.join([found, empty]).take(self._order())

    def _order(self) -> Ints:
        order = np.arange(self.documents)
        order[list(self.excluded)] = self.documents
        return order


def without_rows(table: pa.Table, rows: Sequence[int]) -> pa.Table:
    return table.take(np.delete(np.arange(len(table)), rows)) if rows else table
