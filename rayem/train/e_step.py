"""A worker's share of training: the E-step on a slice, and the gradient of a piece."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np
from torch import Tensor

from rayem.core.batch import Batch, Floats, Ints
from rayem.core.forest import Forest, holds, nodes
from rayem.core.table import to_batch
from rayem.jobs.executor import Job
from rayem.models.paper import margin
from rayem.models.paper.files import Files, from_files
from rayem.models.paper.network import Model
from rayem.models.paper.recipe import Recipe
from rayem.storage.arrays import DamagedError, load_arrays, save_arrays
from rayem.storage.run import Run
from rayem.train.corpus_statistics import TrainingShard
from rayem.train.initialiser import GOLD, Initialiser
from rayem.train.schedule import GRADIENT, Piece, Slice
from rayem.train.start import cut_long, restrict


@dataclass
class Learning(Job):
    run: Run
    recipe: Recipe
    first_model: Files
    shards: list[TrainingShard]
    initialiser: Initialiser

    @cached_property
    def model(self) -> Model:
        return from_files(self.first_model).to(self.device)

    def e_step(self, epoch: int, part: Slice, weights: Floats) -> Counter[str]:
        """Store the slice's positive trees, unless they are stored. Returns counts about them."""
        file = self.run.trees(epoch) / part.name
        with suppress(FileNotFoundError, DamagedError):
            return Counter(load_arrays(file)[1])
        if epoch <= self.recipe.init_epochs or self.recipe.init == GOLD:
            forest = self._initial(part)
        else:
            self.model.set_weights(weights)
            forest = self.model.parse(self._documents(part))
        counts = _shape(forest)
        before = self._previous(epoch, part)
        if before is not None:
            start, _, end = nodes(forest)
            counts.update(compared=len(start), changed=int((~holds(before, start, end)).sum()))
        save_arrays(file, {"forest": forest}, counts)
        return counts

    def gradient(self, epoch: int, step: int, number: int, piece: Piece, weights: Floats) -> Floats:
        self.model.set_weights(weights)
        return self.piece_gradient(epoch, step, number, piece).cpu().numpy()

    def add(self, *gradients: Floats) -> Floats:
        return reduce(np.add, gradients)

    def piece_gradient(self, epoch: int, step: int, number: int, piece: Piece) -> Tensor:
        batches, forests = [], []
        for part, rows in piece:
            batch, forest = self._examples(epoch, part)
            batches.append(batch.take(np.array(rows)))
            forests.append(forest[batch.edus_of(np.array(rows))])
        key = [self.recipe.seed, GRADIENT, epoch, step, number]
        positive = np.concatenate(forests)
        return margin.gradient(self.model, Batch.join(batches), positive, self.recipe, key)

    def positives(self, epoch: int, part: Slice) -> Forest:
        return load_arrays(self.run.trees(epoch) / part.name)[0]["forest"]

    def lengths(self, epoch: int, part: Slice) -> Ints:
        forest = self.positives(epoch, part)
        return forest[forest[:, 0] == 0, 1]

    @cached_property
    def _examples(self) -> Callable[[int, Slice], tuple[Batch, Forest]]:
        """Keeps one window of slices."""
        return lru_cache(self.recipe.shuffle_shards)(
            lambda epoch, part: (self._documents(part), self.positives(epoch, part))
        )

    def _documents(self, part: Slice) -> Batch:
        batch = cut_long(to_batch(self.shards[part.shard].read()), self.recipe.max_training_edus)
        whole = part.end - part.first == len(batch)
        return batch if whole else batch.take(part.rows(len(batch), self.recipe.seed))

    def _initial(self, part: Slice) -> Forest:
        table = self.shards[part.shard].read(text=self.initialiser.reads_text)
        batch = to_batch(table)
        cut = cut_long(batch, self.recipe.max_training_edus)
        forest = restrict(self.initialiser(table, batch), cut.opens)
        return forest[cut.edus_of(part.rows(len(cut), self.recipe.seed))]

    def _previous(self, epoch: int, part: Slice) -> Forest | None:
        """The last epoch's trees. Where that took other documents, the initial ones."""
        if epoch == 1:
            return None
        if self.recipe.epoch_size:
            return self._initial(part)
        with suppress(FileNotFoundError, DamagedError):
            return self.positives(epoch - 1, part)
        return None


def _shape(forest: Forest) -> Counter[str]:
    back, ahead = forest[forest[:, 0] > 0].astype(np.int64).T
    return Counter(
        edus=len(forest),
        spans=len(back),
        right_branching=int((ahead > back).sum()),
        left_branching=int((back > ahead).sum()),
        depth=int((back + ahead).sum()),  # of all leaves: a node is above each leaf that it spans
    )
