"""The dev set, whose gold trees choose the best epoch and reach no gradient."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rayem.core.batch import offsets
from rayem.core.errors import RayemError
from rayem.core.forest import Forest, to_spans
from rayem.core.metric import Counts
from rayem.core.text import name_some
from rayem.core.tree import Span
from rayem.storage.corpus import CorpusShard
from rayem.storage.trees import index_trees, load_trees


@dataclass(frozen=True)
class DevSet:
    documents: pa.Table
    gold: list[list[Span]]

    def f1(self, forest: Forest) -> float:
        trees = np.split(forest, np.flatnonzero(forest[:, 0] == 0)[1:])
        pairs = zip(trees, self.gold, strict=True)
        return sum((Counts.of(set(to_spans(t)), set(gold)) for t, gold in pairs), Counts()).f1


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
    trees = index_trees(load_trees(where))
    ids = documents["id"].to_pylist()
    if missing := [id for id in ids if id not in trees]:
        raise RayemError(f"{where} has no tree for the dev documents {name_some(missing)}.")
    if repeated := [id for id, count in Counter(ids).items() if count > 1]:
        raise RayemError(f"Several dev documents have the id {name_some(repeated)}.")
    if all_of_it and (extra := sorted(trees.keys() - set(ids))):
        raise RayemError(f"The dev set lacks {name_some(extra)}, which {where} has.")
    for id, edus in zip(ids, documents["edu_tokens"].to_pylist(), strict=True):
        if len(edus) != len(trees[id].edus):
            raise RayemError(
                f"Dev document {id!r} has {len(edus)} EDUs, but its gold tree has "
                f"{len(trees[id].edus)}. Prepare it with the gold EDUs (--edus)."
            )
    return DevSet(documents, [trees[id].spans for id in ids])
