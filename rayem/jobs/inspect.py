"""inspect: the spans that a model scores highest when it is given no boundaries."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import torch

from rayem.core.table import to_batch
from rayem.models.paper.network import Model
from rayem.storage.corpus import CorpusShard


@dataclass(frozen=True)
class ScoredSpan:
    score: float
    id: str
    start: int
    end: int
    before: str  # the EDU on each side, for context
    edus: list[str]
    after: str


def top_spans(
    model: Model, shards: Sequence[CorpusShard], top: int, max_edus: int
) -> list[ScoredSpan]:
    found = (span for shard in shards for span in _best(model, shard.read(), top, max_edus))
    return heapq.nlargest(top, found, key=lambda span: span.score)


@torch.no_grad()
def _best(model: Model, table: pa.Table, top: int, max_edus: int) -> Iterator[ScoredSpan]:
    """The best spans of each width, by the network's score alone."""
    batch = to_batch(table)
    g, edges = model.eval().read(batch).g, batch.document_edus
    document = np.repeat(np.arange(len(batch)), np.diff(edges))
    for width in range(2, min(max_edus, np.diff(edges).max()) + 1):
        starts = np.flatnonzero(np.arange(len(document)) + width <= edges[document + 1])
        rows = starts + document[starts]
        scores = model.scorer(g, rows, rows + width).numpy()
        for k in np.argsort(-scores, kind="stable")[:top]:
            d = document[starts[k]]
            i, edus = int(starts[k] - edges[d]), table["edus"][d]
            texts = [edu["text"] for edu in edus.values[max(i - 1, 0) : i + width + 1].to_pylist()]
            before, *inside = texts if i else ["", *texts]
            after = inside.pop() if len(inside) > width else ""
            yield ScoredSpan(
                float(scores[k]), table["id"][d].as_py(), i, i + width, before, inside, after
            )
