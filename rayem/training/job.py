"""What a worker, or the trainer, holds for the length of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from rayem.core.batch import Ints
from rayem.core.labelled import Parsed
from rayem.core.table import to_batch
from rayem.jobs.executor import Job
from rayem.models.files import StoredModel, family
from rayem.models.registry import Model
from rayem.models.trainable import Trainable
from rayem.storage.arrays import load_arrays
from rayem.storage.location import Location
from rayem.storage.run import Run
from rayem.training.initial_trees import Initialiser
from rayem.training.plan import Plan
from rayem.training.schedule import Piece, Slice
from rayem.training.shards import stored_parse


@dataclass(kw_only=True)
class TrainingJob(Job):
    run: Run
    plan: Plan
    first_model: StoredModel
    teachers: Sequence[Model]
    initialiser: Initialiser | None
    vectors: Location  # where a model that leaves its encoder as it is keeps that one's vectors

    @cached_property
    def model(self) -> Trainable:
        model = self.first_model.load(self.plan.recipe.values).to(self.device)
        model.keep_vectors_in(self.vectors)
        return model

    def rows(self, part: Slice) -> Ints:
        return part.rows(self.plan.shards[part.shard].documents, self.plan.recipe.loop.seed)

    def lengths(self, epoch: int, part: Slice) -> Ints:
        """The words or EDUs of each document of a slice, once its E-step is done."""
        arrays, _ = load_arrays(self.run.trees(epoch) / part.name)
        edges = np.flatnonzero(np.append(arrays["forest"][:, 0] == 0, True))
        in_words = family(self.plan.recipe.family).cost_in_words
        return np.diff(arrays["edu_tokens"][edges] if in_words else edges)

    def examples(self, epoch: int, piece: Piece) -> Parsed:
        """A piece's documents, with the trees that this epoch's E-step gave them."""
        return Parsed.join([self._cached(epoch, part).take(np.array(rows)) for part, rows in piece])

    @cached_property
    def _cached(self) -> Callable[[int, Slice], Parsed]:
        """The slices that are shuffled together stay in memory."""
        return lru_cache(self.plan.recipe.loop.shuffle_shards)(self._labelled)

    def _labelled(self, epoch: int, part: Slice) -> Parsed:
        shard, rows = self.plan.shards[part.shard], self.rows(part)
        batch = shard.batch(to_batch(shard.table()))
        arrays, _ = load_arrays(self.run.trees(epoch) / part.name)
        return stored_parse(batch if len(rows) == len(batch) else batch.take(rows), arrays)
