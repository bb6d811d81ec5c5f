"""The training corpus, shard by shard, and examples: documents with their target trees."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rayem.core.batch import DOCUMENT, MAYBE, Batch, Ints, Strings
from rayem.core.forest import Forest, unsplit
from rayem.core.labelled import LabelledTrees, Parsed, SoftSplits
from rayem.core.table import to_batch, to_uncut_batch, without_rows
from rayem.decode.heights import from_heights
from rayem.pipeline.edus import cut_by_rules
from rayem.storage.arrays import Arrays
from rayem.storage.corpus import CorpusShard

_BLANK = Strings.of([""])
# One full stop takes the place of an excluded document, so that the others keep their batches.
_PLACEHOLDER = Batch(
    Strings.of(["."]), _BLANK, _BLANK, _BLANK,
    np.array([-1]), np.arange(2), np.array([DOCUMENT], np.int8), np.zeros(1, np.int8),
)  # fmt: skip


def parse_arrays(parsed: Parsed) -> Arrays:
    """What is stored: the trees and their EDUs. The text stays in the corpus."""
    return tree_arrays(parsed.trees) | {"edu_tokens": parsed.batch.edu_tokens.astype(np.int32)}


def stored_parse(batch: Batch, arrays: Arrays) -> Parsed:
    """Format 1 stored no EDUs, since they were always the corpus's."""
    edges = arrays.get("edu_tokens", batch.edu_tokens)
    same = np.array_equal(edges, batch.edu_tokens)
    return Parsed(batch if same else batch.with_edus(edges[:-1]), stored_trees(arrays))


def tree_arrays(trees: LabelledTrees) -> Arrays:
    names = np.frombuffer(json.dumps(trees.labels.values).encode(), np.uint8)
    codes = trees.labels.codes.astype(np.int16)
    arrays: Arrays = {"forest": trees.forest, "labels": codes, "names": names}
    if trees.confidence is not None:
        arrays["confidence"] = trees.confidence
    return arrays | (vars(trees.soft) if trees.soft else {})


def stored_trees(arrays: Arrays) -> LabelledTrees:
    if "labels" not in arrays:  # format 1
        return LabelledTrees.unlabelled(arrays["forest"])
    names = json.loads(arrays["names"].tobytes())
    soft = SoftSplits(arrays["distances"], arrays["shares"]) if "shares" in arrays else None
    labels = Strings(arrays["labels"], names)
    return LabelledTrees(arrays["forest"], labels, arrays.get("confidence"), soft)


@dataclass(frozen=True)
class TrainingShard:
    """Its *table* has the corpus's documents, and its *batch* has them with long ones cut."""

    number: int
    stored: CorpusShard
    held: list[int]  # rows of the stored shard that are held out, or beyond the budget
    documents: int  # in the batch
    edus: int
    max_edus: int
    excluded: tuple[int, ...] = ()  # documents of the batch that kill their worker
    trial: bool = False  # Documents are being tried out, so nothing of it may be stored.

    def table(self, *, text: bool = False) -> pa.Table:
        return cut_by_rules(without_rows(self.stored.read(text=text), self.held))

    def batch(self, *, uncut: bool = False) -> Batch:
        """With `uncut`, a teacher may find the EDUs anew, unless they came with the input."""
        batch = cut_long((to_uncut_batch if uncut else to_batch)(self.table()), self.max_edus)
        if not self.excluded:
            return batch
        cuts = None if batch.cuts is None else np.append(batch.cuts, np.int8(MAYBE))
        return replace(Batch.join([batch, _PLACEHOLDER]), cuts=cuts).take(self._order())

    def origins(self, table: pa.Table) -> Ints:
        """The table's row for each document of the batch."""
        whole = to_batch(table)
        starts = cut_long(whole, self.max_edus).document_edus[:-1]
        return np.searchsorted(whole.document_edus, starts, "right") - 1

    def examples(self, whole: Batch, trees: LabelledTrees) -> Parsed:
        """The batch with its trees, from the table's documents and theirs."""
        batch = cut_long(whole, self.max_edus)
        found = Parsed(batch, replace(trees, forest=restrict(trees.forest, batch.opens)))
        if not self.excluded:
            return found
        empty = Parsed(_PLACEHOLDER, LabelledTrees.unlabelled(unsplit(_PLACEHOLDER.opens)))
        return Parsed.join([found, empty]).take(self._order())

    def _order(self) -> Ints:
        order = np.arange(self.documents)
        order[list(self.excluded)] = self.documents
        return order


def cut_long(batch: Batch, most: int) -> Batch:
    """A chart's cost is cubic, so training cuts documents of over `most` EDUs at paragraphs."""
    edges = batch.document_edus
    opens = batch.opens.copy()
    for d in np.flatnonzero(np.diff(edges) > most):
        start = edges[d]
        while edges[d + 1] - start > most:
            backwards = opens[start + most : start : -1]
            start += most - backwards.argmax()  # the last of the strongest boundaries in reach
            opens[start] = DOCUMENT
    return replace(batch, opens=opens, ids=())


def restrict(forest: Forest, opens: Ints) -> Forest:
    """The forest's trees over documents that were cut."""
    return from_heights(forest.sum(1).astype(np.float64), opens)
