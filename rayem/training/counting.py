"""One pass over the documents that a run takes, for their sizes, languages, tags and words."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from rayem.core.table import to_batch
from rayem.jobs.executor import Job
from rayem.pipeline.edus import cut_by_rules
from rayem.training.repeats import text_keys
from rayem.training.shards import TrainingShard, cut_long

SPARE_WORDS = 10  # times the wanted number are counted; rarer ones are forgotten along the way


@dataclass
class Statistics:
    shards: list[TrainingShard] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    dependencies: set[str] = field(default_factory=set)
    words: Counter[str] = field(default_factory=Counter)
    languages: Counter[str | None] = field(default_factory=Counter)  # documents in each
    overlap: list[str] = field(default_factory=list)  # ids of documents that dev has too

    @classmethod
    def of(cls, documents: pa.Table) -> "Statistics":
        batch = to_batch(documents)
        tags, dependencies = (
            {labels.values[code] for code in np.unique(labels.codes)}
            for labels in (batch.tags, batch.dependencies)
        )
        words: Counter[str] = Counter()
        for word, n in zip(batch.words.values, np.bincount(batch.words.codes), strict=False):
            words[word] += int(n)
        return cls([], tags, dependencies, +words, Counter(documents["language"].to_pylist()))

    @property
    def language(self) -> str | None:
        """The commonest."""
        known = sorted(filter(None, self.languages))
        return max(known, key=self.languages.__getitem__, default=None)

    def add(self, other: "Statistics", wanted_words: int) -> None:
        self.shards += other.shards
        self.tags |= other.tags
        self.dependencies |= other.dependencies
        self.overlap += other.overlap
        self.languages += other.languages
        self.words.update(other.words)
        if len(self.words) > 2 * SPARE_WORDS * wanted_words:
            self.words = Counter(dict(self.words.most_common(SPARE_WORDS * wanted_words)))


@dataclass
class Counting(Job):
    dev_texts: set[bytes]
    wanted_words: int

    def count(self, shard: TrainingShard) -> Statistics:
        """The shard comes back with its sizes, and without any dev document."""
        table = shard.table()
        keys = text_keys(to_batch(table)) if self.dev_texts else []
        if in_dev := [row for row, key in enumerate(keys) if key in self.dev_texts]:
            rows = np.delete(np.arange(shard.stored.documents), shard.held)[in_dev].tolist()
            found = self.count(replace(shard, held=tuple(sorted([*shard.held, *rows]))))
            return replace(found, overlap=table["id"].take(in_dev).to_pylist())
        found = replace(Statistics.of(table), shards=[measured(shard, table)])
        return found if self.wanted_words else replace(found, words=Counter())


def measured(shard: TrainingShard, table: pa.Table) -> TrainingShard:
    parts = cut_long(to_batch(cut_by_rules(table)), shard.max_edus)
    return replace(shard, documents=len(parts), edus=len(parts.opens))
