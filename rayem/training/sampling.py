"""Which documents the teachers label: a few that are held out, and as many as the budget allows.

Documents are ranked by a hash of their text, so the first so many are always a fair sample.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rayem.jobs.executor import Executor, Job, results
from rayem.pipeline.edus import cut_by_rules
from rayem.storage.corpus import CorpusShard
from rayem.training.corpus_statistics import text_keys
from rayem.training.given_trees import TreeIndex

POOL = 200  # shards that a sample is drawn from, unless it needs more
FEWEST_WORDS = 4  # in an average EDU of any corpus
MOST_HELD_OUT = 100


class Candidate(NamedTuple):
    key: bytes
    shard: int
    row: int
    words: int
    id: str


@dataclass
class Sample:
    held_out: list[Candidate] = field(default_factory=list)
    # With a budget, the rows to train on, by shard. Other shards are left out.
    rows: dict[int, list[int]] | None = None


def ranked(
    shards: Sequence[CorpusShard], words: float, executor: Executor, *, whole: bool = False
) -> list[Candidate]:
    """The documents of enough random shards to hold so many words, or of the `whole` corpus."""
    order = np.random.default_rng(0).permutation(len(shards))
    reach = FEWEST_WORDS * np.cumsum([shards[k].edus for k in order])
    count = len(shards) if whole else max(POOL, np.searchsorted(reach, words) + 1)
    calls = ((k, shards[k]) for k in order[:count].tolist())
    finished = results(executor.map(executor.share(Job()), _candidates, calls, attempts=5))
    return sorted(each for _, found in finished for each in found)


def draw(
    candidates: list[Candidate],
    budget: float | None,
    gold: TreeIndex | None,
    dev: Collection[bytes],
) -> Sample:
    """A document that has a gold tree is always trained on, and costs nothing of the budget."""
    free = [each for each in candidates if gold and each.id in gold]
    taken = {*dev, *(each.key for each in free)}
    others = [each for each in candidates if each.key not in taken]
    if budget is not None:
        spent = np.cumsum([each.words for each in others])
        others = others[: max(int(np.searchsorted(spent, budget, "right")), 1)]
    distinct = list({each.key: each for each in others}.values())
    count = min(max(len(distinct) // 10, min(len(distinct) // 5, 10)), MOST_HELD_OUT)
    return Sample(distinct[:count], None if budget is None else _by_shard([*free, *others]))


def gathered(shards: Sequence[CorpusShard], chosen: Sequence[Candidate]) -> pa.Table:
    tables = [shards[k].read().take(rows) for k, rows in _by_shard(chosen).items()]
    return cut_by_rules(pa.concat_tables(tables))


def word_counts(table: pa.Table) -> list[int]:
    """Punctuation marks count too, and in Chinese and Japanese each character does."""
    return list(pc.list_value_length(table["words"]).to_pylist())


def _candidates(job: Job, number: int, shard: CorpusShard) -> list[Candidate]:
    table = shard.read()
    rows = zip(text_keys(table), word_counts(table), table["id"].to_pylist(), strict=True)
    return [Candidate(key, number, row, words, id) for row, (key, words, id) in enumerate(rows)]


def _by_shard(chosen: Sequence[Candidate]) -> dict[int, list[int]]:
    rows: dict[int, list[int]] = {}
    for each in chosen:
        rows.setdefault(each.shard, []).append(each.row)
    return rows
