"""The dev set, whose gold trees choose the best epoch and reach no gradient."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch, offsets
from rayem.core.errors import RayemError
from rayem.core.forest import Forest
from rayem.core.labelled import LabelledTrees, Parsed
from rayem.core.metric import Counts, all_counts
from rayem.core.table import to_batch
from rayem.core.text import name_some
from rayem.core.tree import Tree
from rayem.formats.tree_table import to_trees
from rayem.pipeline.edus import cut_by_rules
from rayem.pipeline.table import tree_table
from rayem.storage.corpus import CorpusShard
from rayem.storage.output import fingerprint
from rayem.storage.trees import index_trees, load_trees
from rayem.training.given_trees import check_edus, edu_sizes, labelled, sizes


@dataclass(frozen=True)
class DevSet:
    documents: pa.Table
    batch: Batch  # the documents with the EDUs of their gold trees
    gold: list[Tree]

    @property
    def identity(self) -> dict[str, str]:
        """A run refuses to go on with other dev trees."""
        return {
            "dev_trees": fingerprint([tree.spans for tree in self.gold]),
            "dev_labels": fingerprint([[tree.nuclearity, tree.relations] for tree in self.gold]),
        }

    def scores(self, trees: LabelledTrees) -> tuple[float, float | None]:
        """Span F1, and full F1 if both sides name relations."""
        found = to_trees(tree_table(self.documents, self.batch, trees))
        counts = [all_counts(*pair) for pair in zip(found, self.gold, strict=True)]
        span, full = (
            sum((each[name] for each in counts if name in each), Counts())
            for name in ("span", "full")
        )
        return span.f1, full.f1 if full.gold else None

    def examples(self) -> Parsed:
        return Parsed(self.batch, LabelledTrees.join(list(map(labelled, self.gold))))

    def span_f1(self, forest: Forest) -> float:
        return self.scores(LabelledTrees.with_nuclearity(forest, np.zeros(len(forest), int)))[0]


def whole(shards: Sequence[CorpusShard], gold: str) -> DevSet:
    return _with_gold(pa.concat_tables([shard.read() for shard in shards]), gold, all_of_it=True)


def split(shards: Sequence[CorpusShard], count: int, gold: str) -> DevSet:
    """The same documents for every seed, so that the runs of a sweep can be compared."""
    edges = offsets(np.array([shard.documents for shard in shards]))
    if not 0 < count < edges[-1]:
        raise RayemError(f"--dev-split {count} does not fit a corpus of {edges[-1]} documents.")
    chosen = np.sort(np.random.default_rng(0).choice(edges[-1], count, replace=False))
    owners = np.searchsorted(edges, chosen, "right") - 1
    tables = [shards[k].read().take(chosen[owners == k] - edges[k]) for k in np.unique(owners)]
    return _with_gold(pa.concat_tables(tables), gold, all_of_it=False)


def _with_gold(documents: pa.Table, where: str, *, all_of_it: bool) -> DevSet:
    ids = documents["id"].to_pylist()
    wanted = set(ids)
    trees = index_trees(tree for tree in load_trees(where) if all_of_it or tree.id in wanted)
    if missing := [id for id in ids if id not in trees]:
        raise RayemError(f"{where} has no tree for the dev documents {name_some(missing)}.")
    if repeated := [id for id, count in Counter(ids).items() if count > 1]:
        raise RayemError(f"Several dev documents have the id {name_some(repeated)}.")
    if extra := sorted(trees.keys() - wanted):
        raise RayemError(f"The dev set lacks {name_some(extra)}, which {where} has.")
    batch = to_batch(cut_by_rules(documents))
    for id, edus in sizes(batch):
        check_edus(id, edus, edu_sizes(trees[id]), where)
    return DevSet(documents, batch, [trees[id] for id in ids])
