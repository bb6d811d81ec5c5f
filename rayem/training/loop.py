"""Viterbi EM's loop: each epoch labels the corpus, fits the model, validates it and keeps it.

It runs in the driver, and moves only names, counts and handles. It can be started at any time,
since it asks the trainer where training stands. `recovery.py` does so after a process is lost.
"""

import logging
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from rayem.jobs.executor import Executor, Handle, Lazy, LostError, Method
from rayem.jobs.progress import progress
from rayem.options import TrainOptions
from rayem.storage.output import Output
from rayem.training import m_step, schedule
from rayem.training.checkpoints import State
from rayem.training.e_step import e_step
from rayem.training.schedule import Piece, Slice
from rayem.training.shared_weights import weights_file
from rayem.training.trainer import Trainer

log = logging.getLogger(__name__)
Placed = tuple[Handle, float]  # a gradient, and the place in the pool of the worker that has it


@dataclass
class Loop:
    trainer: Trainer
    options: TrainOptions
    output: Output
    executor: Executor

    def __post_init__(self) -> None:
        self.job, self.settings = self.trainer.job, self.trainer.job.plan.recipe.loop
        self._trainer, self.workers = map(self.executor.share, (self.trainer, self.job))
        self.reached = (0, 0, 0)  # the epoch, the updates made in it, and its slices with trees
        self.under_way: deque[list[Piece]] = deque(maxlen=2)  # the suspects if a worker dies

    def run(self) -> State:
        state, sizes = self._begin(), [shard.documents for shard in self.job.plan.shards]
        while not state.finished(self.settings):
            if state.epoch > 2:
                self.job.run.trees(state.epoch - 2).clear()
            parts = schedule.slices(sizes, state.epoch, self.settings)
            counts = self._label(state.epoch, parts)
            self._fit(state, parts, counts["edus"])
            scores = self.ask(Trainer.validate)
            state = self.ask(Trainer.keep, counts, scores)
            log.info("%s", state.describe_last(self.settings))
            self.output.save(progress={}, **state.summary)
        return state

    def _label(self, epoch: int, parts: Sequence[Slice]) -> Counter[str]:
        """The E-step, over all the workers."""
        weights = self.epoch_weights() if self.job.plan.labels_itself(epoch) else None
        finished = self.executor.map(self.workers, e_step, ((epoch, p, weights) for p in parts))
        total: Counter[str] = Counter()
        self.reached = epoch, 0, 0
        with progress(f"Epoch {epoch}, E-step", len(parts), "shards") as advance:
            for done, ((_, part, _), counts) in enumerate(finished, 1):
                if isinstance(counts, LostError):
                    self.under_way.append([[(part, list(range(part.end - part.first)))]])
                    raise counts
                total.update(counts)
                self.reached = epoch, 0, done
                advance(counts["edus"])
                self.output.report({"epoch": epoch})
        return total

    def _fit(self, state: State, parts: Sequence[Slice], edus: int) -> None:
        """A pass of M-steps, from the one that the epoch has come to."""
        epoch, steps = state.epoch, schedule.count_batches(parts, self.settings)
        lengths = partial(self.job.lengths, epoch)
        batches = schedule.batches(parts, lengths, epoch, self.settings, state.step)
        update: Handle = None
        in_place = self.executor.trainer_among_workers and self.options.trainer_device == "cpu"
        with (
            weights_file() if in_place else nullcontext() as file,
            progress(f"Epoch {epoch}, M-steps", steps - state.step, "batches") as advance,
        ):
            by_rows = not in_place and self.ask(Trainer.has_tables)
            # A batch is planned and sent while the one before it is still being computed.
            for step, pieces in enumerate(batches, state.step):
                previous, documents = update, sum(len(r) for piece in pieces for _, r in piece)
                self.under_way.append(pieces)
                own, sums = pieces[: self._trainers_share(len(pieces))], None
                if len(own) < len(pieces):
                    weights = self._tell(Trainer.for_workers, step, file)
                    sums = self._gradients(epoch, step, pieces, len(own), weights, by_rows)
                update = self._tell(Trainer.update, step, steps, documents, own, sums)
                if step > state.step:
                    self.executor.get(previous)
                    self.reached = epoch, step, 0
                advance(edus // steps)
                self.output.report({"epoch": epoch, "step": step, "steps": steps})
            if steps > state.step:
                self.executor.get(update)
        self.under_way.clear()

    def _trainers_share(self, pieces: int) -> int:
        """How many of a batch's first pieces the trainer computes itself.

        On one machine it stands in for the first worker, which spares that worker's transfers.
        It does not if workers add their gradients up, since the order of additions is fixed.
        """
        if self.options.gradients != "auto":
            return pieces if self.options.gradients == "trainer" else 0
        if self.executor.most_workers < 2 or self.options.trainer_device == "cuda":
            return pieces
        if self.executor.trainer_among_workers and pieces <= m_step.FAN_IN:
            return -(-pieces // self.executor.most_workers)
        return 0

    def _gradients(
        self, epoch: int, step: int, pieces: list[Piece], first: int, weights: Handle, by_rows: bool
    ) -> Lazy:
        """The sums of the gradients of the pieces from `first` on."""

        def start(method: Method, place: float, *arguments: Any) -> Placed:
            return self.executor.submit(self.workers, method, arguments, place), place

        def add(parts: Sequence[Placed]) -> Placed:
            return start(m_step.worker_sum, parts[0][1], *(handle for handle, _ in parts))

        self.executor.reserve(len(pieces))
        places = {k: k / len(pieces) for k in range(first, len(pieces))}
        # These calls all come first, since a worker's later calls wait for the trainer's answers.
        wanted = {
            k: start(m_step.rows_read, at, epoch, pieces[k]) for k, at in places.items() if by_rows
        }
        parts = []
        for k, place in places.items():
            rows = [self._tell(Trainer.rows, step, wanted[k][0])] if by_rows else []
            coming = self.executor.lazy(weights, *rows)
            parts.append(start(m_step.worker_gradient, place, epoch, step, k, pieces[k], coming))
        return self.executor.lazy(*(handle for handle, _ in m_step.fold(parts, add)))

    def _begin(self) -> State:
        self.under_way.clear()
        state, warnings = self.ask(Trainer.position)
        for warning in warnings:
            log.warning("%s", warning)
        if state.finished(self.settings):
            log.info("%s has all of its %d epochs.", self.output.folder, len(state.epochs))
            self.ask(Trainer.publish)
        elif state.epochs or state.step:
            where = self.output.folder, state.epoch, state.step
            log.info("Continuing %s from epoch %d, step %d.", *where)
        return state

    def epoch_weights(self) -> Handle:
        return self.executor.put(self.ask(Trainer.epoch_weights))

    def ask(self, method: Method, *arguments: Any) -> Any:
        return self.executor.get(self._tell(method, *arguments))

    def _tell(self, method: Method, *arguments: Any) -> Handle:
        return self.executor.tell_trainer(self._trainer, method, *arguments)
