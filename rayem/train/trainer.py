"""The trainer: it alone holds the weights and the optimiser, updates them, and writes the run."""

import time
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import torch
from torch import Tensor

from rayem.core.batch import Floats
from rayem.core.table import to_batch
from rayem.formats.tree_table import to_trees
from rayem.jobs.executor import Job, LostError
from rayem.jobs.parser import tree_table
from rayem.models.paper.files import to_files
from rayem.report.training import page
from rayem.storage.run import write_model
from rayem.train.dev import DevSet
from rayem.train.e_step import Learning
from rayem.train.initialiser import GOLD
from rayem.train.optimiser import Optimiser, fold
from rayem.train.schedule import Piece
from rayem.train.state import State


@dataclass
class Trainer(Job):
    learning: Learning
    dev: DevSet | None
    samples: pa.Table  # documents whose trees the report shows
    checkpoint_seconds: float

    def __post_init__(self) -> None:
        self.state: State | None = None

    def position(self) -> tuple[State, list[str]]:
        """Where training stands, and any warnings. A new trainer reads the last checkpoint."""
        troubles = self._restore() if self.state is None else []
        return deepcopy(self._state), troubles

    def weights(self) -> Floats:
        self._expect()
        return self._optimiser.weights.cpu().numpy()

    def epoch_weights(self) -> Floats:
        """Those of the E-step, kept so that its trees can be made again at any time."""
        self._expect()
        return self._kept["epoch_weights"]

    def update(self, step: int, documents: int, *gradients: Floats) -> int:
        """One M-step from the workers' sums. Returns the number of the epoch's updates so far."""
        self._expect(step)
        total = gradients[0].copy()
        for gradient in gradients[1:]:
            total += gradient
        return self._step(torch.from_numpy(total).to(self.device), documents)

    def compute_and_update(self, step: int, documents: int, pieces: Sequence[Piece]) -> int:
        """The same M-step, with gradients computed here. A GPU takes the batch in one piece."""
        self._expect(step)
        if self.device == "cuda":
            pieces = [[part for piece in pieces for part in piece]]
        self.learning.model.set_weights(self._optimiser.weights)
        at = self._state.epoch, self._state.step

        def add(parts: Sequence[Any]) -> Any:
            return lambda: reduce(torch.add, (part() for part in parts))

        # Each gradient is computed only when its sum needs it, so few are held at once.
        compute = self.learning.piece_gradient
        parts = [partial(compute, *at, number, piece) for number, piece in enumerate(pieces)]
        return self._step(add(fold(parts, add))(), documents)

    def finish_epoch(self, counts: Counter[str]) -> State:
        state, model = self._state, self.learning.model
        model.set_weights(self._optimiser.weights)
        f1 = self.dev.f1(model.parse(to_batch(self.dev.documents))) if self.dev else None
        self._kept["epoch_weights"] = self.weights().copy()
        if f1 is None or not state.best_epoch or f1 > state.epochs[state.best_epoch - 1]["dev_f1"]:
            self._kept["best_weights"] = self._kept["epoch_weights"]
            state.best_epoch = None if f1 is None else state.epoch
        self._tick()
        spans = max(counts["spans"], 1)
        line = {
            "epoch": state.epoch,
            "loss": state.loss / state.documents,
            "seconds": state.seconds,
            "edus": counts["edus"],
            "changed": counts["changed"] / counts["compared"] if counts["compared"] else None,
            "dev_f1": f1,
            "right_branching": counts["right_branching"] / spans,
            "left_branching": counts["left_branching"] / spans,
            "depth": counts["depth"] / counts["edus"],
        }
        self.state = State(
            [*state.epochs, line], best_epoch=state.best_epoch, initial_dev_f1=state.initial_dev_f1
        )
        self._checkpoint()
        self.publish()
        return deepcopy(self.state)

    def publish(self) -> None:
        """Write the best model so far, and the report."""
        learning, state = self.learning, self._state
        folder, model = learning.run.folder, learning.model
        model.set_weights(self._kept["best_weights"])
        write_model(folder / "model", to_files(model))
        batch = to_batch(self.samples)
        run = asdict(state) | {
            "name": folder.uri.rpartition("/")[2],
            "settings": learning.recipe.model_dump(),
            "documents": sum(shard.documents for shard in learning.shards),
            "edus": sum(shard.edus for shard in learning.shards),
            "finished": state.finished(learning.recipe),
        }
        trees = list(to_trees(tree_table(self.samples, batch, model.parse(batch))))
        (folder / "report.html").write(page(run, trees).encode())

    @property
    def _state(self) -> State:
        if self.state is None:
            raise LostError("the trainer was replaced")
        return self.state

    def _restore(self) -> list[str]:
        learning = self.learning = replace(self.learning)
        learning.device = self.device
        first = learning.model.weights()
        self._optimiser = Optimiser(torch.tensor(first, device=self.device), learning.recipe)
        self._kept = {"epoch_weights": first, "best_weights": first}
        checkpoint, troubles = learning.run.last_checkpoint()
        if checkpoint:
            arrays, state = checkpoint
            for name, tensor in self._optimiser.state.items():
                tensor.copy_(torch.from_numpy(arrays.pop(name)))
            self._kept, self.state = arrays, State(**state)
        else:
            self.state = State(initial_dev_f1=self._initial_dev_f1())
        self._ticked = self._saved = time.monotonic()
        return troubles

    def _initial_dev_f1(self) -> float | None:
        initialiser = self.learning.initialiser
        if (
            self.dev is None
            or initialiser.name == GOLD
            or not initialiser.covers(self.dev.documents)
        ):
            return None
        return self.dev.f1(initialiser(self.dev.documents, to_batch(self.dev.documents)))

    def _expect(self, step: int | None = None) -> None:
        """Calls are sent ahead, so one may reach a new trainer, or follow an update that failed."""
        if step not in (self._state.step, None):
            raise LostError("an earlier update was lost")

    def _step(self, total: Tensor, documents: int) -> int:
        state = self._state
        state.loss += self._optimiser.step(total, documents)
        state.documents += documents
        state.step += 1
        if time.monotonic() - self._saved > self.checkpoint_seconds:
            self._tick()
            self._checkpoint()
        return state.step

    def _tick(self) -> None:
        now = time.monotonic()
        self._state.seconds += now - self._ticked
        self._ticked = now

    def _checkpoint(self) -> None:
        state = self._state
        arrays = {name: tensor.cpu().numpy() for name, tensor in self._optimiser.state.items()}
        run = self.learning.run
        run.save_checkpoint(len(state.epochs), state.step, arrays | self._kept, asdict(state))
        self._saved = time.monotonic()
