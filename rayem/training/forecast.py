"""How long a run will take, from labelling and learning a few of its documents.

The forecast leaves out preparing and reading the text, loading the models, and any gold trees.
"""

import math
import time
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from statistics import median_low
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rayem.core.batch import Ints
from rayem.core.labelled import Parsed
from rayem.core.text import counted, duration
from rayem.jobs.executor import Executor, Job, results
from rayem.models.files import to_files
from rayem.models.registry import Model
from rayem.storage.location import locate
from rayem.storage.run import Run, write_model
from rayem.training import start
from rayem.training.counting import Statistics
from rayem.training.m_step import gradient
from rayem.training.optimiser import Optimiser
from rayem.training.recipes import Recipe
from rayem.training.request import Request
from rayem.training.sampling import how_many_held_out
from rayem.training.schedule import batch_and_piece_size
from rayem.training.teachers import teach

# Each call of a small model has a fixed cost, which would count too much in a few documents.
TIMED_WORDS, SLOW_TIMED_WORDS = 15_000, 3000
REPEATS, ENOUGH_SECONDS = 3, 0.5  # for one measurement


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
    allowed = math.ceil(min(words, request.budget or words))
    language, count = Statistics.of(sample).language, math.ceil(documents * allowed / words)
    count -= how_many_held_out(count)
    recipe, first = start.recipe_and_start(request, language, count)
    # It is timed on a worker, since a teacher may be too large to load twice.
    job = executor.share(_Timing(request.teachers, recipe, first, count))
    slow = recipe.model.is_slow or any(each.is_slow for each in request.teachers)
    timed = _few(sample, SLOW_TIMED_WORDS if slow else TIMED_WORDS)
    [(_, pace)] = results(executor.map(job, _Timing.run, [(timed,)]))
    workers = executor.planned_workers(request.memory())

    def of(taken: int) -> Forecast:
        count, hours = math.ceil(documents * taken / words), taken / 3600
        trained = count - how_many_held_out(count)  # Their number decides that of the epochs.
        loop, held_out = (
            start.recipe_and_start(request, language, trained)[0].loop,
            1 - trained / count,
        )
        labelling = hours * pace.labelling
        learning = hours * (1 - held_out) * loop.epochs * pace.learning
        # The trainer alone scores the start, and then scores, calibrates and keeps each epoch.
        alone = hours * held_out * (1 + 2 * loop.epochs) * pace.parsing
        alone += loop.epochs * pace.keeping / 3600
        size, piece = batch_and_piece_size(trained, loop)
        busy = min(workers, math.ceil(size / piece))
        wall = labelling / workers + learning / math.sqrt(busy) + alone
        sizes = count, taken, loop.epochs, workers
        return Forecast(*sizes, labelling, learning + alone, wall, math.ceil(words))

    if most := request.options.max_hours:
        allowed = max(bisect(range(1, allowed + 1), most, key=lambda n: of(n).wall_hours), 1)
    return of(allowed)


def word_counts(documents: pa.Table) -> list[int]:
    return list(pc.list_value_length(documents["words"]).to_pylist())


def _few(documents: pa.Table, enough: int) -> pa.Table:
    """Enough to be timed. A book among them would take too long."""
    words = np.array(word_counts(documents))
    rows = np.flatnonzero(words <= max(3 * SLOW_TIMED_WORDS, words.min()))
    return documents.take(rows[: np.searchsorted(np.cumsum(words[rows]), enough) + 1])


class _Pace(NamedTuple):
    """Seconds for each word, on one worker."""

    labelling: float
    learning: float  # in one epoch
    parsing: float  # by the model in training
    keeping: float  # for each epoch, whatever its size


@dataclass
class _Timing(Job):
    teachers: Sequence[Model]
    recipe: Recipe
    start: Model | None
    documents: int  # that the run will train on

    def run(self, documents: pa.Table) -> _Pace:
        recipe, teachers = self.recipe, self.teachers
        labels = start.labels_for((), teachers, self.start, teaches_itself=False)
        model = start.first_model(recipe, self.start, Statistics.of(documents), labels)
        optimiser = Optimiser(model.to(self.device), recipe.optimiser)
        size, piece_size = batch_and_piece_size(self.documents, recipe.loop)
        taught: list[Parsed] = []

        def label(some: pa.Table = documents) -> None:
            taught.append(teach(teachers, some, recipe.loop.max_training_edus, self.device))

        def learn() -> None:
            """Each piece and each update has a fixed cost, so they have the run's own sizes."""
            for batch in _runs(np.arange(len(taught[-1].batch)), size):
                model.set_weights(optimiser.weights)
                pieces = map(taught[-1].take, _runs(batch, piece_size))
                optimiser.step(reduce(add, (gradient(model, p, [0]) for p in pieces)), size, 0)

        def keep() -> None:
            arrays = {name: tensor.cpu().numpy() for name, tensor in optimiser.state.items()}
            run.save_checkpoint(0, 0, arrays, None)
            write_model(run.first_model, to_files(model))

        label(documents.take([np.argmin(word_counts(documents))]))
        model.parse(taught[-1].batch)  # Now all the models are loaded.
        with TemporaryDirectory(prefix="rayem-") as folder:
            run = Run(locate(folder))
            model.keep_vectors_in(run.vectors)
            labelling = _seconds(label) + _seconds(lambda: model.read_ahead(taught[-1].batch), 1)
            learn()  # The first pass compiles code.
            learning, parsing = _seconds(learn), _seconds(lambda: model.parse(taught[-1].batch))
            keeping = _seconds(keep, 1)
        words = sum(word_counts(documents))
        return _Pace(labelling / words, learning / words, parsing / words, keeping)


def _runs(rows: Ints, size: int) -> list[Ints]:
    return np.array_split(rows, max(round(len(rows) / size), 1))


def _seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """Short work is repeated, since a pause or a cold cache would be multiplied with it."""
    taken: list[float] = []
    while len(taken) < repeats and sum(taken) < ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return median_low(taken)
