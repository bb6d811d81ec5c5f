"""Which documents a run takes: all that have a gold tree, and of the rest what its budget allows.

Documents are ranked by a hash of their text, so those at the top are a random sample of any size.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch
from rayem.core.table import to_batch
from rayem.jobs.executor import Executor, Job
from rayem.models.registry import Model
from rayem.training import repeats
from rayem.training.given_trees import TreeIndex
from rayem.training.shards import TrainingShard, each_shard
from rayem.training.teachers import foreign_languages

POOL = 200  # shards that a sample is drawn from, unless it needs more
FEWEST_WORDS = 4  # in an average EDU of any corpus
MOST_HELD_OUT = 100
STOCK_PHRASES = 0.15  # Any document may have this share of its text in common with others.


class Candidate(NamedTuple):
    key: bytes
    uncut: bool  # Of two copies of a text, one whose EDUs were given ranks first.
    shard: int
    row: int
    words: int  # Punctuation marks count too, and in Chinese and Japanese each character does.
    id: str
    language: str | None
    signature: bytes


@dataclass
class Pool:
    """The documents to draw from, in their ranks. None repeats a dev document."""

    gold: list[Candidate]
    unlabelled: list[Candidate]  # Each story is here once.
    scale: float  # from these unlabelled documents to those of the whole corpus
    left_out: Counter[str] = field(default_factory=Counter)  # documents, by the reason

    def keep_languages_of(self, teachers: Sequence[Model]) -> None:
        languages = Counter(each.language for each in self.unlabelled)
        foreign = foreign_languages(languages, teachers)
        self.unlabelled = [each for each in self.unlabelled if each.language not in foreign]
        self.left_out["in languages that no teacher knows"] = sum(
            map(languages.__getitem__, foreign)
        )

    def draw(self, budget: int | None, *, hold_out: bool) -> tuple[list[Candidate], ...]:
        """The documents to train on, and those to hold out. Gold trees cost no budget."""
        spent = list(accumulate(each.words for each in self.unlabelled))
        drawn = self.unlabelled[: max(bisect(spent, budget or np.inf), 1)]
        count = how_many_held_out(len(drawn)) * hold_out
        # A story that was cut short or extended is no repeat, but would still give its trees away.
        shared = repeats.shared(_signatures([*drawn, *self.gold]))[: len(drawn)]
        order = np.argsort(shared.clip(STOCK_PHRASES), kind="stable").tolist()
        return self.gold + [drawn[k] for k in order[count:]], [drawn[k] for k in order[:count]]


def how_many_held_out(documents: int) -> int:
    return min(max(documents // 10, min(documents // 5, 10)), MOST_HELD_OUT)


def survey(
    shards: Sequence[TrainingShard],
    words: int | None,
    gold: TreeIndex | None,
    dev: Batch | None,
    executor: Executor,
) -> tuple[Pool, list[str]]:
    """A pool that holds so many words, and the ids of any documents that are dev documents too.

    Only random shards are read, unless gold trees must be looked for.
    """
    order = np.random.default_rng(0).permutation(len(shards)).tolist()
    reach = FEWEST_WORDS * np.cumsum([shards[k].stored.edus for k in order])
    pooled = set(order[: max(POOL, int(np.searchsorted(reach, words or np.inf)) + 1)])
    read = [shards[k] for k in order if gold or k in pooled]
    described = each_shard("Sampling", Job(), _candidates, read, executor)
    found = (each for _, some in described for each in some)
    ranked = sorted(each for each in found if each.shard in pooled or (gold and each.id in gold))
    with_tree = [each for each in ranked if gold and each.id in gold]
    others = [each for each in ranked if not (gold and each.id in gold)]
    of_dev = _describe(dev) if dev else []
    dev_keys = {each.key for each in of_dev}
    overlap = [each.id for each in ranked if each.key in dev_keys]
    if gold:
        if not with_tree:  # This comes before any teacher is downloaded.
            raise gold.unmatched()
        gold.mark_used(each.id for each in [*with_tree, *of_dev])
        with_tree = _one_of_each([each for each in with_tree if each.key not in dev_keys], gold)
    taken = dev_keys | {each.key for each in with_tree}
    distinct = list({each.key: each for each in others[::-1] if each.key not in taken}.values())
    every = [*of_dev, *with_tree, *distinct[::-1]]
    first, end = repeats.first_of_story(_signatures(every)), len(of_dev) + len(with_tree)
    pool = Pool(
        [every[k] for k in range(len(of_dev), end) if first[k] >= len(of_dev)],
        [every[k] for k in range(end, len(every)) if first[k] == k],
        sum(s.stored.documents for s in shards) / sum(shards[k].stored.documents for k in pooled),
    )
    repeated = len(ranked) - len(overlap) - len(pool.gold) - len(pool.unlabelled)
    pool.left_out["that repeat another one, wholly or nearly"] = repeated
    return pool, overlap


def gathered(shards: Sequence[TrainingShard], chosen: Sequence[Candidate]) -> pa.Table:
    tables = (shards[k].table(text=True).take(rows) for k, rows in by_shard(chosen).items())
    return pa.concat_tables(tables)


def by_shard(chosen: Collection[Candidate]) -> dict[int, list[int]]:
    rows: dict[int, list[int]] = {}
    for each in chosen:
        rows.setdefault(each.shard, []).append(each.row)
    return rows


def _one_of_each(with_tree: list[Candidate], gold: TreeIndex) -> list[Candidate]:
    """A text that comes twice, as an article and as its tree or as two saves, is taken once."""
    kept: dict[bytes, Candidate] = {}
    for each in with_tree:
        gold.check_same(kept.setdefault(each.key, each).id, each.id)
    return list(kept.values())


def _candidates(job: Job, shard: TrainingShard) -> list[Candidate]:
    table = shard.table()
    languages, given = table["language"].to_pylist(), table["given_edus"].to_pylist()
    return [
        each._replace(uncut=not given[row], shard=shard.number, language=languages[row])
        for row, each in enumerate(_describe(to_batch(table)))
    ]


def _describe(batch: Batch) -> list[Candidate]:
    words = np.diff(batch.edu_tokens[batch.document_edus]).tolist()
    keys, signatures = repeats.text_keys(batch), repeats.signatures(batch)
    return [
        Candidate(key, False, 0, row, words[row], batch.ids[row], None, signatures[row].tobytes())
        for row, key in enumerate(keys)
    ]


def _signatures(candidates: Sequence[Candidate]) -> repeats.Signatures:
    data = b"".join(each.signature for each in candidates)
    return np.frombuffer(data, np.uint32).reshape(-1, repeats.PLACES)
