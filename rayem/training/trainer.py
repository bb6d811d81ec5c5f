"""The trainer: it alone holds the weights and the optimiser, updates them, and writes the run."""

import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from functools import partial, reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rayem.core.batch import Floats, Ints
from rayem.jobs.executor import Job, Lazy, LostError
from rayem.models.files import StoredModel, to_files
from rayem.storage.run import DESCRIPTION, write_model
from rayem.training.checkpoints import State
from rayem.training.job import TrainingJob
from rayem.training.m_step import fold, piece_gradient
from rayem.training.optimiser import Gradient, Optimiser
from rayem.training.report import Report
from rayem.training.schedule import Piece
from rayem.training.shared_weights import Rows, Weights, move_into, split
from rayem.training.validation import Scores, Validation


@dataclass(kw_only=True)
class Trainer(Job):
    job: TrainingJob
    validation: Validation
    report: Report
    start: StoredModel | None  # It is kept as it is if no epoch does better.
    checkpoint_seconds: float

    def __post_init__(self) -> None:
        self.state: State | None = None
        self._file: Path | None = None  # that holds the weights

    def position(self) -> tuple[State, list[str]]:
        """How far training has come, and any warnings. A new trainer reads the last checkpoint."""
        warnings = self._restore() if self.state is None else []
        return deepcopy(self._state), warnings

    def has_tables(self) -> bool:
        self._expect()
        return any(each.sparse for each in self.job.model.learned())

    def rows(self, step: int, wanted: Sequence[Ints]) -> Rows:
        self._expect(step)
        _, tables = split(self._optimiser.weights, self.job.model)
        pairs = zip(tables, wanted, strict=True)
        return [(rows, table[torch.tensor(rows)].cpu().numpy()) for table, rows in pairs]

    def for_workers(self, step: int, file: Path | None) -> Weights:
        """The dense weights, or the file that holds all from now on, if the workers see one."""
        self._expect(step)
        if file is None:
            return split(self._optimiser.weights, self.job.model)[0].cpu().numpy()
        if file != self._file:
            move_into(file, self._optimiser.weights)
            self._file = file
        return file

    def epoch_weights(self) -> Floats:
        """The weights of the E-step. They are kept so that its trees can be made again."""
        self._expect()
        return self._kept["epoch_weights"]

    def update(
        self, step: int, steps: int, documents: int, pieces: Sequence[Piece], sums: Lazy | None
    ) -> None:
        """One of an epoch's M-steps.

        The trainer computes the gradients of `pieces`, and the workers' `sums` hold the rest.
        """
        self._expect(step)
        own = [self._gradient(pieces)] if pieces else []
        if sums:
            own = [reduce(add, [each.to_numpy() for each in own] + sums()).to_torch(self.device)]
        self._step(own[0], steps, documents)

    def validate(self) -> Scores:
        self._expect()
        self.job.model.set_weights(self._optimiser.weights)
        return self.validation.scores(self.job.model)

    def keep(self, counts: Counter[str], scores: Scores) -> State:
        """End the epoch with a checkpoint, and keep its model if that is the best so far."""
        self._tick()
        state = self.state = self._state.after_epoch(counts, scores, self.job.plan)
        self._kept["epoch_weights"] = self._optimiser.weights.cpu().numpy().copy()
        if state.best_epoch in (None, len(state.epochs)):
            self._kept["best_weights"] = self._kept["epoch_weights"]
        self._checkpoint()
        self.publish()
        return deepcopy(state)

    def publish(self) -> None:
        """Write the best model so far, and the report."""
        job, state, recipe = self.job, self._state, self.job.plan.recipe
        job.model.set_weights(self._first if state.best_epoch == 0 else self._kept["best_weights"])
        if state.best_epoch == 0 and self.start:
            kept = self.start
        else:
            self.validation.calibrate(job.model)
            files = to_files(job.model)
            kept = replace(job.first_model, files=files, description=json.loads(files[DESCRIPTION]))
        write_model(job.run.folder / "model", kept.files)
        # There may be no memory for a second copy of a pretrained encoder.
        parser = job.model if recipe.model.is_slow else kept.for_parsing("cpu")
        page = self.report.page(state, state.finished(recipe.loop), parser)
        (job.run.folder / "report.html").write(page)

    @property
    def _state(self) -> State:
        if self.state is None:
            raise LostError("the trainer was replaced")
        return self.state

    def _restore(self) -> list[str]:
        job = self.job = replace(self.job)  # In one process, the worker has a model of its own.
        job.device = self.device
        self._optimiser = Optimiser(job.model, job.plan.recipe.optimiser)
        self._first = job.model.weights()
        self._kept = dict.fromkeys(("epoch_weights", "best_weights"), self._first)
        checkpoint, warnings = job.run.last_checkpoint()
        if checkpoint:
            arrays, state = checkpoint
            for name, tensor in self._optimiser.state.items():
                tensor.copy_(torch.from_numpy(arrays[name]))
            self._kept = {name: arrays.get(name, arrays["weights"]) for name in self._kept}
            self.state = State(**state)
        else:
            scores = Scores() if job.plan.recipe.initial else self.validation.scores(job.model)
            self.state = State(
                initial_dev_f1=self.report.facts.get("initial_dev_f1", scores.dev_f1),
                initial_dev_full_f1=scores.dev_full_f1,
                initial_agreement=scores.agreement,
                held_out=sum(shard.stored.documents for shard in job.plan.held_out),
            )
        self._ticked = self._saved = time.monotonic()
        return warnings

    def _expect(self, step: int | None = None) -> None:
        """Calls are sent ahead, so one may reach a new trainer, or follow an update that failed."""
        if step not in (self._state.step, None):
            raise LostError("an earlier update was lost")

    def _gradient(self, pieces: Sequence[Piece]) -> Gradient:
        """Each piece's gradient is computed only when its sum needs it, so few are held at once."""

        def later_sum(parts: Sequence[Callable[[], Gradient]]) -> Callable[[], Gradient]:
            return lambda: reduce(add, (part() for part in parts))

        if self.device == "cuda":  # A GPU takes the batch in one piece.
            pieces = [[part for piece in pieces for part in piece]]
        self.job.model.set_weights(self._optimiser.weights)
        compute = partial(piece_gradient, self.job, self._state.epoch, self._state.step)
        parts: list[Any] = [partial(compute, number, piece) for number, piece in enumerate(pieces)]
        return later_sum(fold(parts, later_sum))()

    def _step(self, total: Gradient, steps: int, documents: int) -> None:
        state = self._state
        progress = (len(state.epochs) + state.step / steps) / self.job.plan.recipe.loop.epochs
        state.loss += self._optimiser.step(total, documents, progress)
        state.documents += documents
        state.step += 1
        if time.monotonic() - self._saved > self.checkpoint_seconds:
            self._tick()
            self._checkpoint()

    def _tick(self) -> None:
        now = time.monotonic()
        self._state.seconds += now - self._ticked
        self._ticked = now

    def _checkpoint(self) -> None:
        state = self._state
        arrays = {name: tensor.cpu().numpy() for name, tensor in self._optimiser.state.items()}
        for name, weights in self._kept.items():  # A copy of the present weights is left out.
            if not np.array_equal(weights, arrays["weights"]):
                arrays[name] = weights
        self.job.run.save_checkpoint(len(state.epochs), state.step, arrays, asdict(state))
        self._saved = time.monotonic()
