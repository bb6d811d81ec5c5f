"""One pass over the corpus before training: its sizes, tags, words and overlap with dev."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.errors import RayemError
from rayem.core.table import to_batch, with_edus, without_rows
from rayem.core.text import name_some
from rayem.jobs.executor import Executor, Job, results
from rayem.jobs.progress import progress
from rayem.pipeline.edus import cut_by_rules
from rayem.storage.corpus import CorpusShard
from rayem.training.corpus import TrainingShard, cut_long

SPARE_WORDS = 10  # times the wanted number are counted; rarer ones are forgotten along the way


@dataclass
class CorpusStatistics:
    shards: list[TrainingShard] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    dependencies: set[str] = field(default_factory=set)
    words: Counter[str] = field(default_factory=Counter)
    languages: Counter[str | None] = field(default_factory=Counter)  # documents in each
    overlap: list[str] = field(default_factory=list)  # ids of documents that dev has too

    @property
    def language(self) -> str | None:
        """The commonest."""
        return max(
            sorted(filter(None, self.languages)), key=self.languages.__getitem__, default=None
        )

    def add(self, other: "CorpusStatistics", most_words: int) -> None:
        self.shards += other.shards
        self.tags |= other.tags
        self.dependencies |= other.dependencies
        self.overlap += other.overlap
        self.languages += other.languages
        self.words.update(other.words)
        if len(self.words) > 2 * most_words:
            self.words = Counter(dict(self.words.most_common(most_words)))


@dataclass
class Counting(Job):
    max_edus: int  # of a training document
    dev_texts: set[bytes]
    wanted_words: int
    held_out_texts: set[bytes]

    def count(self, number: int, shard: CorpusShard, rows: list[int] | None) -> CorpusStatistics:
        """`rows` are those within the budget, if there is one."""
        apart = self.dev_texts | self.held_out_texts
        table = shard.read(text=bool(apart))
        texts = text_keys(table) if apart else []
        in_dev = [table["id"][k].as_py() for k, key in enumerate(texts) if key in self.dev_texts]
        beyond = set() if rows is None else {*range(len(table))} - {*rows}
        held = sorted(beyond.union(row for row, key in enumerate(texts) if key in apart))
        table = cut_by_rules(without_rows(table, held))
        batch = to_batch(table)
        cut = cut_long(batch, self.max_edus)
        words: Counter[str] = Counter()
        if self.wanted_words:
            for word, n in zip(batch.words.values, np.bincount(batch.words.codes), strict=False):
                words[word] += int(n)
        tags, dependencies = (
            {labels.values[code] for code in np.unique(labels.codes)}
            for labels in (batch.tags, batch.dependencies)
        )
        counted = TrainingShard(number, shard, held, len(cut), len(cut.opens), self.max_edus)
        languages = Counter(table["language"].to_pylist())
        return CorpusStatistics([counted], tags, dependencies, words, languages, in_dev)


def corpus_statistics(
    job: Counting,
    shards: Sequence[CorpusShard],
    rows: Mapping[int, list[int]] | None,
    executor: Executor,
    *,
    split: bool,
) -> CorpusStatistics:
    """With `split`, dev was taken from this corpus. Otherwise any overlap is an error."""
    statistics = CorpusStatistics()
    early: dict[int, Any] = {}  # counts are added in the shards' order, whoever finishes first
    wanted = [(shard, rows and rows[k]) for k, shard in enumerate(shards) if not rows or k in rows]
    calls = ((number, *each) for number, each in enumerate(wanted))
    finished = executor.map(executor.share(job), Counting.count, calls, attempts=5)
    with progress("Counting", len(wanted), "shards") as advance:
        for (number, shard, _), result in results(finished):
            early[number] = result
            advance(shard.edus)
            while len(statistics.shards) in early:
                statistics.add(early.pop(len(statistics.shards)), SPARE_WORDS * job.wanted_words)
    if statistics.overlap and not split:
        raise RayemError(
            f"The dev set overlaps the training set: {name_some(statistics.overlap)}. "
            "Take them out of one, or use --dev-split."
        )
    if not any(shard.documents for shard in statistics.shards):
        raise RayemError("No document is left to train on.")
    return statistics


def text_keys(table: pa.Table) -> list[bytes]:
    """Equal for documents with the same characters, however they are spaced and cut."""
    table = with_edus(table, to_batch(table))
    texts = ("".join(edu["text"] for edu in edus) for edus in table["edus"].to_pylist())
    return [blake2b("".join(text.split()).encode(), digest_size=16).digest() for text in texts]
