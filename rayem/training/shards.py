"""The training corpus, shard by shard, and how its target trees are stored.

A chart's cost is cubic, so training cuts a long document into *parts*, and treats each as a
document. A shard's table has a row for each whole document, and its batch has the parts.
"""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.batch import DOCUMENT, MAYBE, Batch, Ints, Strings
from rayem.core.forest import Forest, unsplit
from rayem.core.labelled import LabelledTrees, Parsed, SoftSplits
from rayem.core.table import to_batch, without_rows
from rayem.decode.heights import from_heights
from rayem.jobs.executor import Executor, Job, Method, results
from rayem.jobs.progress import progress
from rayem.pipeline.edus import cut_by_rules
from rayem.storage.arrays import Arrays
from rayem.storage.corpus import CorpusShard
from rayem.text.language import in_language

_BLANK = Strings.of([""])
# One full stop takes the place of an excluded part, so that the others keep their batches.
_PLACEHOLDER = Batch(
    Strings.of(["."]), _BLANK, _BLANK, _BLANK,
    np.array([-1]), np.arange(2), np.array([DOCUMENT], np.int8), np.zeros(1, np.int8),
)  # fmt: skip


@dataclass(frozen=True)
class TrainingShard:
    number: int
    stored: CorpusShard
    max_edus: int  # of a part
    language: str | None = None  # --lang, which overrules that of the stored documents
    held: tuple[int, ...] = ()  # rows of the stored shard that are not trained on
    documents: int = 0  # in the batch
    edus: int = 0
    excluded: tuple[int, ...] = ()  # parts that kill their worker
    trial: bool = False  # Parts are being tried out, so nothing of this shard may be stored.

    def table(self, *, text: bool = False) -> pa.Table:
        return in_language(without_rows(self.stored.read(text=text), self.held), self.language)

    def batch(self, whole: Batch) -> Batch:
        """The parts, from a batch of the table's documents."""
        batch = cut_at(whole, self._part_starts)
        if not self.excluded:
            return batch
        cuts = None if batch.cuts is None else np.append(batch.cuts, np.int8(MAYBE))
        return replace(Batch.join([batch, _PLACEHOLDER]), cuts=cuts).take(self._order())

    def examples(self, whole: Parsed) -> Parsed:
        """The parts with their trees, from the table's documents with theirs."""
        parts = trees_cut_at(whole, self._part_starts)
        if not self.excluded:
            return parts
        return Parsed.join([parts, undecided(_PLACEHOLDER)]).take(self._order())

    def origins(self, table: pa.Table) -> Ints:
        return origins(to_batch(table), self._part_starts)

    @cached_property
    def _part_starts(self) -> Ints:
        if self.documents == self.stored.documents - len(self.held):  # No document is long.
            return np.zeros(0, int)
        return part_starts(self.table(), self.max_edus)

    def _order(self) -> Ints:
        order = np.arange(self.documents)
        order[list(self.excluded)] = self.documents
        return order


def each_shard(
    title: str, job: Job, method: Method, shards: Sequence[TrainingShard], executor: Executor
) -> Iterator[tuple[TrainingShard, Any]]:
    """Each shard with `method(job, shard)`, in their order, whichever worker finishes first."""
    due, early = deque(shards), {}
    finished = executor.map(executor.share(job), method, zip(shards), attempts=5)
    with progress(title, len(shards), "shards") as advance:
        for (shard,), result in results(finished):
            early[shard.number] = result
            advance(shard.edus or shard.stored.edus)
            while due and due[0].number in early:
                yield due[0], early.pop(due.popleft().number)


def undecided(batch: Batch) -> Parsed:
    return Parsed(batch, LabelledTrees.unlabelled(unsplit(batch.opens)))


def cut_long(batch: Batch, most: int) -> Batch:
    """The batch with each document of over `most` EDUs cut into parts, at paragraphs if it can."""
    edges = batch.document_edus
    opens = batch.opens.copy()
    for d in np.flatnonzero(np.diff(edges) > most):
        start = edges[d]
        while edges[d + 1] - start > most:
            backwards = opens[start + most : start : -1]
            start += most - backwards.argmax()  # the last of the strongest boundaries in reach
            opens[start] = DOCUMENT
    return replace(batch, opens=opens, ids=())


def part_starts(documents: pa.Table, most: int) -> Ints:
    """The tokens at which long documents are cut. Rules count the EDUs, so no model has a say."""
    whole = to_batch(cut_by_rules(documents))
    return whole.edu_tokens[np.flatnonzero(cut_long(whole, most).opens != whole.opens)]


def origins(whole: Batch, starts: Ints) -> Ints:
    """The document that each part comes from."""
    firsts = whole.edu_tokens[whole.document_edus[:-1]]
    return np.searchsorted(firsts, np.union1d(firsts, starts), "right") - 1


def cut_at(batch: Batch, starts: Ints) -> Batch:
    """The batch with a new document at each of these tokens."""
    if len(starts):
        batch = batch.with_edus(np.union1d(batch.edu_tokens[:-1], starts))
        batch.opens[np.searchsorted(batch.edu_tokens, starts)] = DOCUMENT
    return replace(batch, ids=())


def trees_cut_at(whole: Parsed, starts: Ints) -> Parsed:
    """The same with trees. Each part keeps the order in which the whole tree splits its gaps."""
    batch = cut_at(whole.batch, starts)
    if not len(starts):
        return Parsed(batch, whole.trees)
    rows = np.searchsorted(whole.batch.edu_tokens, batch.edu_tokens[:-1], "right") - 1
    trees = whole.trees.take(rows)
    forest = restrict(trees.forest, batch.opens)
    if trees.soft:  # A node that lost EDUs has lost some of the teacher's other splits too.
        shortened, certain = (forest != trees.forest).any(1), SoftSplits.certain(len(forest))
        trees.soft.distances[shortened] = certain.distances[shortened]
        trees.soft.shares[shortened] = certain.shares[shortened]
    return Parsed(batch, replace(trees, forest=forest))


def restrict(forest: Forest, opens: Ints) -> Forest:
    """The forest's trees over documents that were cut."""
    return from_heights(forest.sum(1).astype(np.float64), opens)


def parse_arrays(parsed: Parsed) -> Arrays:
    """What is stored: the trees and their EDUs. The text stays in the corpus."""
    return tree_arrays(parsed.trees) | {"edu_tokens": parsed.batch.edu_tokens.astype(np.int32)}


def stored_parse(batch: Batch, arrays: Arrays) -> Parsed:
    edges = arrays["edu_tokens"]
    same = np.array_equal(edges, batch.edu_tokens)
    return Parsed(batch if same else batch.with_only_edus(edges[:-1]), stored_trees(arrays))


def tree_arrays(trees: LabelledTrees) -> Arrays:
    names = np.frombuffer(json.dumps(trees.labels.values).encode(), np.uint8)
    codes = trees.labels.codes.astype(np.int16)
    arrays: Arrays = {"forest": trees.forest, "labels": codes, "names": names}
    if trees.confidence is not None:
        arrays["confidence"] = trees.confidence
    return arrays | (vars(trees.soft) if trees.soft else {})


def stored_trees(arrays: Arrays) -> LabelledTrees:
    names = json.loads(arrays["names"].tobytes())
    soft = SoftSplits(arrays["distances"], arrays["shares"]) if "shares" in arrays else None
    labels = Strings(arrays["labels"], names)
    return LabelledTrees(arrays["forest"], labels, arrays.get("confidence"), soft)
