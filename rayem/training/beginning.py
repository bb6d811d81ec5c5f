"""What a run decides once, before its first epoch: its documents, its settings, its first model."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from rayem.core.settings import part_of
from rayem.jobs.executor import Executor
from rayem.models.files import family, to_files
from rayem.options import TrainOptions
from rayem.storage.corpus import Corpus, CorpusShard
from rayem.storage.output import Output
from rayem.storage.run import Run, write_model
from rayem.training import forecast, held_out, sampling
from rayem.training.corpus_statistics import (
    CorpusStatistics,
    Counting,
    corpus_statistics,
    text_keys,
)
from rayem.training.dev import DevSet
from rayem.training.first_model import first_model
from rayem.training.forecast import Forecast
from rayem.training.given_trees import TreeIndex, distribute
from rayem.training.inputs import save_shards
from rayem.training.teaching import Teaching

TIMED_DOCUMENTS = 20
LONG_CORPUS = 500_000  # words, from which even a small teacher is worth a forecast

log = logging.getLogger(__name__)


@dataclass
class Beginning:
    output: Output
    teaching: Teaching
    training: TrainOptions
    index: TreeIndex | None
    dev: DevSet | None
    executor: Executor

    def decide(self, corpus: Corpus) -> None:
        """The list of shards is stored last, so a run that has one need not decide again."""
        run, recipe = Run(self.output.folder), self.teaching.recipe
        for folder in (run.given_trees, run.held_out, run.teachers_trees):
            folder.clear()
        dev_texts = set(text_keys(self.dev.documents)) if self.dev else set()
        sample = (
            self._sample(corpus.shards, dev_texts) if self.teaching.teachers else sampling.Sample()
        )
        kind, longest = family(recipe.family), recipe.loop.max_training_edus
        words = kind.needs_words(part_of(kind.Settings, recipe.values | self.teaching.translation))
        counting = Counting(longest, dev_texts, words, {each.key for each in sample.held_out})
        split = bool(self.training.dev_split)
        statistics = corpus_statistics(
            counting, corpus.shards, sample.rows, self.executor, split=split
        )
        if sample.held_out:
            held_out.store(run, sampling.gathered(corpus.shards, sample.held_out), longest)
        given = None
        if self.index:
            dev_ids = [tree.id for tree in self.dev.gold] if self.dev else []
            given = distribute(
                self.index,
                statistics.shards,
                run.given_trees,
                self.executor,
                required=bool(recipe.initial),
                dev_ids=dev_ids,
            )
        fitting = self.teaching.fitting(statistics.language, statistics.languages.total())
        model = first_model(self.teaching.fitted(fitting), statistics, given)
        model.provenance = corpus.provenance
        write_model(run.first_model, to_files(model))
        self.output.save(fitting=fitting)
        save_shards(run.folder, statistics.shards)

    def _sample(self, shards: Sequence[CorpusShard], dev_texts: set[bytes]) -> sampling.Sample:
        training, index, executor = self.training, self.index, self.executor
        budget, limited = training.max_words, bool(training.max_words or training.max_hours)
        candidates = sampling.ranked(shards, budget or 0, executor, whole=limited and bool(index))
        unlabeled = [each for each in candidates if not (index and each.id in index)]
        scale = sum(shard.documents for shard in shards) / len(candidates)
        if index and scale == 1 and unlabeled == candidates:  # before a teacher is downloaded
            raise index.unmatched()
        documents, words = scale * len(unlabeled), scale * sum(each.words for each in unlabeled)
        slow = any(teacher.is_slow for teacher in self.teaching.teachers)
        if unlabeled and (slow or training.max_hours or words > LONG_CORPUS):
            timed = sampling.gathered(shards, unlabeled[:TIMED_DOCUMENTS])
            expected = foresee(self.teaching, training, timed, documents, words, executor)
            log.info("%s", expected)
            if training.max_hours:
                budget = expected.words
                candidates = sampling.ranked(shards, budget, executor, whole=bool(index))
        return sampling.draw(candidates, budget, index, dev_texts)


def foresee(
    teaching: Teaching,
    training: TrainOptions,
    sample: pa.Table,
    documents: float,
    words: float,
    executor: Executor,
) -> Forecast:
    """For a corpus of so many documents and words, or for as much of it as the budget allows."""
    for teacher in teaching.teachers:
        teacher.fetch()
    language = CorpusStatistics(languages=Counter(sample["language"].to_pylist())).language
    teaching = teaching.fitted(teaching.fitting(language, math.ceil(documents)))
    pace, epochs = forecast.pace(teaching, sample, executor), teaching.recipe.loop.epochs
    workers = executor.planned_workers(teaching.memory)
    in_time = training.max_hours and max(pace.words_in(training.max_hours, epochs, workers), 1)
    allowed = min(words, training.max_words or words, in_time or words)
    return pace.forecast(
        math.ceil(documents * allowed / words), math.ceil(allowed), epochs, workers
    )
