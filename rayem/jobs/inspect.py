"""inspect: the spans that a model scores highest."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rayem.core.table import with_edus
from rayem.models.parser import Parser
from rayem.pipeline.edus import batch_for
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
    model: Parser, shards: Sequence[CorpusShard], top: int, max_edus: int
) -> list[ScoredSpan]:
    found = (span for shard in shards for span in _best(model, shard.read(), top, max_edus))
    return heapq.nlargest(top, found, key=lambda span: span.score)


def _best(model: Parser, table: pa.Table, top: int, max_edus: int) -> Iterator[ScoredSpan]:
    batch = batch_for([model], table)
    if batch.cuts is not None:
        batch = model.cut_and_parse(batch).batch
    table = with_edus(table, batch)
    edges = batch.document_edus
    for starts, ends, scores in model.scored_spans(batch, max_edus):
        for k in np.argsort(-scores, kind="stable")[:top]:
            d, width = np.searchsorted(edges, starts[k], "right") - 1, int(ends[k] - starts[k])
            i, edus = int(starts[k] - edges[d]), table["edus"][d]
            texts = [edu["text"] for edu in edus.values[max(i - 1, 0) : i + width + 1].to_pylist()]
            before, *inside = texts if i else ["", *texts]
            after = inside.pop() if len(inside) > width else ""
            yield ScoredSpan(
                float(scores[k]), table["id"][d].as_py(), i, i + width, before, inside, after
            )
