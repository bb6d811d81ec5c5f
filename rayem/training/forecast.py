"""How long a run will take, from labelling and learning a few of its documents."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa

from rayem.core.table import to_uncut_batch
from rayem.core.text import counted, duration
from rayem.jobs.executor import Executor, Job, results
from rayem.training.corpus import cut_long
from rayem.training.corpus_statistics import CorpusStatistics
from rayem.training.first_model import first_model
from rayem.training.m_step import gradient
from rayem.training.optimiser import Optimiser
from rayem.training.sampling import word_counts
from rayem.training.schedule import SMALLEST_BATCH
from rayem.training.teachers import teach
from rayem.training.teaching import Teaching

TIMED_WORDS = 3000
Result = TypeVar("Result")


@dataclass
class Forecast:
    documents: int
    words: int
    epochs: int
    workers: int
    labelling_hours: float  # of one worker
    learning_hours: float
    wall_hours: float

    def __str__(self) -> str:
        labelling, learning = (
            duration(3600 * h) for h in (self.labelling_hours, self.learning_hours)
        )
        return (
            f"About {counted(self.documents, 'document')} and {counted(self.words, 'word')}. "
            f"One worker would label them in {labelling}, and learn from them for "
            f"{counted(self.epochs, 'epoch')} in {learning}.\n"
            f"Time with {counted(self.workers, 'worker')}: about "
            f"{duration(3600 * self.wall_hours)}. --max-hours or --max-words sets a limit."
        )


@dataclass(frozen=True)
class Pace:
    """Seconds for each word, on one worker."""

    labelling: float
    learning: float  # in each epoch

    def forecast(self, documents: int, words: int, epochs: int, workers: int) -> Forecast:
        labelling, learning = words * self.labelling / 3600, words * epochs * self.learning / 3600
        wall = labelling / workers + learning / math.sqrt(min(workers, SMALLEST_BATCH))
        return Forecast(documents, words, epochs, workers, labelling, learning, wall)

    def words_in(self, hours: float, epochs: int, workers: int) -> int:
        return round(hours / self.forecast(1, 1, epochs, workers).wall_hours)


def pace(teaching: Teaching, documents: pa.Table, executor: Executor) -> Pace:
    """It is timed on a worker, since a teacher may be too large to load twice."""
    enough = int(np.searchsorted(np.cumsum(word_counts(documents)), TIMED_WORDS)) + 1
    call = (documents.take(np.arange(min(enough, len(documents)))),)
    [(_, found)] = results(executor.map(executor.share(_Timing(teaching)), _Timing.run, [call]))
    return Pace(*found)


@dataclass
class _Timing(Job):
    teaching: Teaching

    def run(self, documents: pa.Table) -> tuple[float, float]:
        teaching, languages = self.teaching, documents["language"].to_pylist()
        whole = cut_long(to_uncut_batch(documents), teaching.recipe.loop.max_training_edus)
        batch = next(whole.groups(3 * TIMED_WORDS)) if len(whole) > len(documents) else whole
        languages = (languages * len(batch))[: len(batch)]
        teach(
            teaching.teachers, batch.take(np.array([0])), languages[:1], self.device
        )  # loads them
        examples, labelling = _timed(
            lambda: teach(teaching.teachers, batch, languages, self.device)
        )

        statistics = CorpusStatistics(
            languages=Counter(languages), words=Counter(batch.words.values)
        )
        model = first_model(teaching, statistics, None).to(self.device)
        optimiser = Optimiser(model, teaching.recipe.optimiser)

        def learn() -> None:
            size = teaching.recipe.loop.batch_size or SMALLEST_BATCH
            for group in np.array_split(np.arange(len(batch)), math.ceil(len(batch) / size)):
                optimiser.step(gradient(model, examples.take(group), [0]), len(group), 0)

        learn()  # The first pass compiles code.
        words = int(batch.edu_tokens[-1])
        return labelling / words, _timed(learn)[1] / words


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started
