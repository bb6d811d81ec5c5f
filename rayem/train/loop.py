"""The driver's loop: an E-step over the workers, then a pass of M-steps, epoch after epoch.

It moves names, counts and handles, never documents or gradients. Whatever is lost, it asks the
trainer where training stands and goes on from there.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from rayem.core.errors import RayemError
from rayem.jobs.executor import Executor, Handle, LostError, Method, results
from rayem.jobs.progress import progress
from rayem.storage.arrays import DamagedError
from rayem.storage.output import Output
from rayem.train import schedule
from rayem.train.e_step import Learning
from rayem.train.optimiser import fold
from rayem.train.schedule import Piece, Slice
from rayem.train.state import State
from rayem.train.trainer import Trainer

MOST_LOSSES = 10  # in a row, with no new update between them

log = logging.getLogger(__name__)
Placed = tuple[Handle, float]  # a gradient, and the place in the pool of the worker that has it


class Loop:
    def __init__(self, trainer: Trainer, output: Output, executor: Executor, spread: bool) -> None:
        """With `spread`, workers compute the gradients. Without it, the trainer does."""
        self.learning, self.recipe = trainer.learning, trainer.learning.recipe
        self.output, self.executor, self.spread = output, executor, spread
        self._trainer, self._workers = executor.share(trainer), executor.share(trainer.learning)

    def run(self) -> State:
        furthest, losses = (0, 0), 0
        self._reached = furthest
        while True:
            try:
                return self._run()
            except (LostError, DamagedError) as error:
                losses = 1 if self._reached > furthest else losses + 1
                furthest = max(furthest, self._reached)
                if losses == MOST_LOSSES:
                    raise RayemError(
                        f"Training fails at the same point every time ({error}). If memory runs "
                        "out, lower piece_size or max_training_edus."
                    ) from None
                log.warning("Recovering: %s", error)

    def _run(self) -> State:
        state, troubles = self._ask(Trainer.position)
        for trouble in troubles:
            log.warning("%s", trouble)
        if state.finished(self.recipe):
            log.info("%s has all of its %d epochs.", self.output.folder, len(state.epochs))
            self._ask(Trainer.publish)
        elif state.epochs or state.step:
            where = self.output.folder, state.epoch, state.step
            log.info("Continuing %s from epoch %d, step %d.", *where)
        while not state.finished(self.recipe):
            if state.epoch > 2:
                self.learning.run.trees(state.epoch - 2).clear()
            sizes = [shard.documents for shard in self.learning.shards]
            parts = schedule.slices(sizes, state.epoch, self.recipe)
            counts = self._e_step(state.epoch, parts)
            self._m_steps(state, parts, counts["edus"])
            state = self._ask(Trainer.finish_epoch, counts)
            log.info("%s", state.describe_last(self.recipe))
            self.output.save(history=state.epochs, best_epoch=state.best_epoch, progress={})
        return state

    def _e_step(self, epoch: int, parts: Sequence[Slice]) -> Counter[str]:
        weights = self.executor.put(self._ask(Trainer.epoch_weights))
        calls = ((epoch, part, weights) for part in parts)
        total: Counter[str] = Counter()
        with progress(f"Epoch {epoch}, E-step", len(parts), "shards") as advance:
            for _, counts in results(self.executor.map(self._workers, Learning.e_step, calls)):
                total.update(counts)
                advance(counts["edus"])
                self.output.report({"epoch": epoch})
        return total

    def _m_steps(self, state: State, parts: Sequence[Slice], edus: int) -> None:
        epoch, steps = state.epoch, schedule.count_batches(parts, self.recipe)
        lengths = partial(self.learning.lengths, epoch)
        batches = schedule.batches(parts, lengths, epoch, self.recipe, state.step)
        update, weights = None, self._tell(Trainer.weights) if self.spread else None
        with progress(f"Epoch {epoch}, M-steps", steps - state.step, "batches") as advance:
            # A batch is planned and sent while the one before it is still being computed.
            for step, pieces in enumerate(batches, state.step):
                previous = update
                documents = sum(len(rows) for piece in pieces for _, rows in piece)
                if self.spread:
                    sums = self._gradients(epoch, step, pieces, weights)
                    update = self._tell(Trainer.update, step, documents, *sums)
                    weights = self._tell(Trainer.weights)
                else:
                    update = self._tell(Trainer.compute_and_update, step, documents, pieces)
                if previous is not None:
                    self._reached = epoch, self.executor.get(previous)
                advance(edus // steps)
                self.output.report({"epoch": epoch, "step": step, "steps": steps})
            if update is not None:
                self.executor.get(update)

    def _gradients(
        self, epoch: int, step: int, pieces: list[Piece], weights: Handle
    ) -> list[Handle]:
        def start(method: Method, place: float, *arguments: Any) -> Placed:
            return self.executor.submit(self._workers, method, arguments, place), place

        def add(parts: Sequence[Placed]) -> Placed:
            return start(Learning.add, parts[0][1], *(handle for handle, _ in parts))

        self.executor.reserve(len(pieces))
        parts = [
            start(Learning.gradient, number / len(pieces), epoch, step, number, piece, weights)
            for number, piece in enumerate(pieces)
        ]
        return [handle for handle, _ in fold(parts, add)]

    def _tell(self, method: Method, *arguments: Any) -> Handle:
        return self.executor.tell_trainer(self._trainer, method, *arguments)

    def _ask(self, method: Method, *arguments: Any) -> Any:
        return self.executor.get(self._tell(method, *arguments))
