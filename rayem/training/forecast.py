"""How long a run will take, from labelling and learning a few of its documents."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rayem.core.text import counted, duration
from rayem.jobs.executor import Executor, Job, results
from rayem.models.registry import Model
from rayem.storage.location import locate
from rayem.training import start
from rayem.training.counting import Statistics
from rayem.training.m_step import gradient
from rayem.training.optimiser import Optimiser
from rayem.training.recipes import Recipe
from rayem.training.request import Request
from rayem.training.schedule import SMALLEST_BATCH
from rayem.training.teachers import teach

TIMED_WORDS = 3000
Result = TypeVar("Result")


@dataclass
class Forecast:
    documents: int  # that the budget allows, as are the words
    words: int
    epochs: int
    workers: int
    labelling_hours: float  # of one worker
    learning_hours: float
    wall_hours: float
    all_words: int  # that have no tree yet

    def __str__(self) -> str:
        labelling, learning, wall = (
            duration(3600 * hours)
            for hours in (self.labelling_hours, self.learning_hours, self.wall_hours)
        )
        amount = f"{counted(self.documents, 'document')} and {counted(self.words, 'word')}"
        taken, advice = f"About {amount}.", "--max-hours or --max-words sets a limit."
        if self.words < self.all_words:
            whole = duration(3600 * self.wall_hours * self.all_words / self.words)
            taken = f"The budget buys a random sample of about {amount}."
            advice = (
                f"To spend more, raise --max-words or set --max-hours: all {self.all_words:,} "
                f"words would take about {whole}."
            )
        return (
            f"{taken} One worker would label them in {labelling}, and learn from them for "
            f"{counted(self.epochs, 'epoch')} in {learning}.\n"
            f"Time with {counted(self.workers, 'worker')}: about {wall}. {advice}"
        )


def foresee(
    request: Request, sample: pa.Table, documents: float, words: float, executor: Executor
) -> Forecast:
    """For a corpus of so many documents and words, or for as much of it as the budget allows."""
    for teacher in request.teachers:
        teacher.fetch()
    allowed = min(words, request.budget or words)
    language, count = Statistics.of(sample).language, math.ceil(documents * allowed / words)
    recipe, first = start.recipe_and_start(request, language, count)
    # It is timed on a worker, since a teacher may be too large to load twice.
    job = executor.share(_Timing(request, recipe, first))
    [(_, (labelling, learning))] = results(executor.map(job, _Timing.run, [(_few(sample),)]))

    epochs, workers = recipe.loop.epochs, executor.planned_workers(request.memory())
    learning *= epochs
    wall = labelling / workers + learning / math.sqrt(min(workers, SMALLEST_BATCH))
    if request.options.max_hours:
        allowed = min(allowed, max(request.options.max_hours * 3600 / wall, 1))
    hours = (allowed * seconds / 3600 for seconds in (labelling, learning, wall))
    count = math.ceil(documents * allowed / words)
    return Forecast(count, math.ceil(allowed), epochs, workers, *hours, math.ceil(words))


def word_counts(documents: pa.Table) -> list[int]:
    return list(pc.list_value_length(documents["words"]).to_pylist())


def _few(documents: pa.Table) -> pa.Table:
    """Enough to be timed. A book among them would take too long."""
    words = np.array(word_counts(documents))
    rows = np.flatnonzero(words <= max(3 * TIMED_WORDS, words.min()))
    return documents.take(rows[: np.searchsorted(np.cumsum(words[rows]), TIMED_WORDS) + 1])


@dataclass
class _Timing(Job):
    request: Request
    recipe: Recipe
    start: Model | None

    def run(self, documents: pa.Table) -> tuple[float, float]:
        """The seconds that a word takes to be labelled, and to be learned in one epoch."""
        recipe, teachers = self.recipe, self.request.teachers
        labels = start.labels_for((), teachers, self.start, teaches_itself=False)
        model = start.first_model(recipe, self.start, Statistics.of(documents), labels)
        optimiser = Optimiser(model.to(self.device), recipe.optimiser)
        label = partial(teach, teachers, max_edus=recipe.loop.max_training_edus, device=self.device)
        label(documents.take([np.argmin(word_counts(documents))]))  # This loads the teachers.
        examples, labelling = _timed(lambda: label(documents))
        parts = np.arange(len(examples.batch))
        size = recipe.loop.batch_size or SMALLEST_BATCH

        def learn() -> None:
            for group in np.array_split(parts, math.ceil(len(parts) / size)):
                optimiser.step(gradient(model, examples.take(group), [0]), len(group), 0)

        with TemporaryDirectory(prefix="rayem-") as folder:
            model.keep_vectors_in(locate(folder))
            labelling += _timed(lambda: model.read_ahead(examples.batch))[1]
            learn()  # The first pass compiles code.
            learning = _timed(learn)[1]
        words = sum(word_counts(documents))
        return labelling / words, learning / words


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started
