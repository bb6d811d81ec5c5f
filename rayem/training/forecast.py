"""How long a run will take, from labelling and learning a few of its documents.

The forecast leaves out preparing the text and loading the models.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rayem.core.batch import Ints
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
from rayem.training.sampling import how_many_held_out
from rayem.training.schedule import batch_and_piece_size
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
    tokens_in: int = 0  # that a language model would take
    tokens_out: int = 0

    def __str__(self) -> str:
        labelling, learning, wall = (
            duration(3600 * hours)
            for hours in (self.labelling_hours, self.learning_hours, self.wall_hours)
        )
        amount = f"{counted(self.documents, 'document')} and {counted(self.words, 'word')}"
        if self.tokens_in:
            return (
                f"The language model would label about {amount}, of {self.all_words:,} words in "
                f"all. Learning from them would take about {wall}. Nothing was sent.\n"
                f"That is about {self.tokens_in:,} tokens in and {self.tokens_out:,} tokens out, "
                "without corrections and reasoning. --max-tokens sets the budget."
            )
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
    job = executor.share(_Timing(request, recipe, first, count))
    [(_, pace)] = results(executor.map(job, _Timing.run, [(_few(sample),)]))
    epochs, workers = recipe.loop.epochs, executor.planned_workers(request.memory())

    def of(taken: float) -> Forecast:
        count, hours = math.ceil(documents * taken / words), taken / 3600
        held_out = how_many_held_out(count) / count
        labelling, learning = (
            hours * pace.labelling,
            hours * (1 - held_out) * epochs * pace.learning,
        )
        # After each epoch, the trainer alone parses those documents to score and to calibrate.
        validating = hours * held_out * 2 * epochs * pace.parsing
        size, piece = batch_and_piece_size(count, recipe.loop)
        busy = min(workers, math.ceil(size / piece))
        wall = labelling / workers + learning / math.sqrt(busy) + validating
        sizes = count, math.ceil(taken), epochs, workers
        return Forecast(*sizes, labelling, learning + validating, wall, math.ceil(words))

    if most := request.options.max_hours:
        ceiling = allowed
        for _ in range(3):  # The time is nearly in proportion to the words, so this settles soon.
            allowed = min(max(allowed * most / of(allowed).wall_hours, 1), ceiling)
    return of(allowed)


def word_counts(documents: pa.Table) -> list[int]:
    return list(pc.list_value_length(documents["words"]).to_pylist())


def _few(documents: pa.Table) -> pa.Table:
    """Enough to be timed. A book among them would take too long."""
    words = np.array(word_counts(documents))
    rows = np.flatnonzero(words <= max(3 * TIMED_WORDS, words.min()))
    return documents.take(rows[: np.searchsorted(np.cumsum(words[rows]), TIMED_WORDS) + 1])


class _Pace(NamedTuple):
    """Seconds for each word, on one worker."""

    labelling: float
    learning: float  # in one epoch
    parsing: float  # by the model in training


@dataclass
class _Timing(Job):
    request: Request
    recipe: Recipe
    start: Model | None
    documents: int  # in the whole run

    def run(self, documents: pa.Table) -> _Pace:
        recipe, teachers = self.recipe, self.request.teachers
        labels = start.labels_for((), teachers, self.start, teaches_itself=False)
        model = start.first_model(recipe, self.start, Statistics.of(documents), labels)
        optimiser = Optimiser(model.to(self.device), recipe.optimiser)
        label = partial(teach, teachers, max_edus=recipe.loop.max_training_edus, device=self.device)
        label(documents.take([np.argmin(word_counts(documents))]))  # This loads the teachers.
        examples, labelling = _timed(lambda: label(documents))
        size, piece_size = batch_and_piece_size(self.documents, recipe.loop)

        def learn() -> None:
            """Each piece and each update has a fixed cost, so they have the run's own sizes."""
            for batch in _runs(np.arange(len(examples.batch)), size):
                model.set_weights(optimiser.weights)
                pieces = (gradient(model, examples.take(p), [0]) for p in _runs(batch, piece_size))
                optimiser.step(reduce(add, pieces), len(batch), 0)

        with TemporaryDirectory(prefix="rayem-") as folder:
            model.keep_vectors_in(locate(folder))
            labelling += _timed(lambda: model.read_ahead(examples.batch))[1]
            learn()  # The first pass compiles code.
            learning = _timed(learn)[1]
            parsing = _timed(lambda: model.parse(examples.batch))[1]
        words = sum(word_counts(documents))
        return _Pace(labelling / words, learning / words, parsing / words)


def _runs(rows: Ints, size: int) -> list[Ints]:
    return np.array_split(rows, max(round(len(rows) / size), 1))


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started
