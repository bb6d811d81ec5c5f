"""What a worker, or the trainer, holds for the length of a run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from rayem.core.batch import Ints
from rayem.core.labelled import Parsed
from rayem.jobs.executor import Job
from rayem.models.files import StoredModel, family
from rayem.models.trainable import Trainable
from rayem.storage.arrays import load_arrays
from rayem.storage.run import Run
from rayem.training import schedule
from rayem.training.corpus import TrainingShard, stored_parse
from rayem.training.recipes import Recipe
from rayem.training.schedule import Slice
from rayem.training.targets import Targets


@dataclass
class TrainingJob(Job):
    run: Run
    recipe: Recipe
    first_model: StoredModel
    shards: list[TrainingShard]
    first_targets: Targets  # of the recipe's `init_epochs`
    later_targets: Targets

    @cached_property
    def model(self) -> Trainable:
        return self.first_model.load(self.recipe.values).to(self.device)

    def targets(self, epoch: int) -> Targets:
        initial = self.recipe.initial
        return (
            self.first_targets if initial and epoch <= initial.init_epochs else self.later_targets
        )

    def slices(self, epoch: int) -> list[Slice]:
        return schedule.slices([shard.documents for shard in self.shards], epoch, self.recipe.loop)

    def rows(self, part: Slice) -> Ints:
        return part.rows(self.shards[part.shard].documents, self.recipe.loop.seed)

    def lengths(self, epoch: int, part: Slice) -> Ints:
        """The words or EDUs of each document of a slice, once its E-step is done."""
        arrays, _ = load_arrays(self.run.trees(epoch) / part.name)
        edges = np.flatnonzero(np.append(arrays["forest"][:, 0] == 0, True))
        in_words = family(self.recipe.family).cost_in_words
        return np.diff(arrays["edu_tokens"][edges] if in_words else edges)

    @cached_property
    def examples(self) -> Callable[[int, Slice], Parsed]:
        """The result of a slice's E-step. The slices that are shuffled together stay in memory."""
        return lru_cache(self.recipe.loop.shuffle_shards)(self._examples)

    def _examples(self, epoch: int, part: Slice) -> Parsed:
        batch, rows = self.shards[part.shard].batch(), self.rows(part)
        arrays, _ = load_arrays(self.run.trees(epoch) / part.name)
        return stored_parse(batch if len(rows) == len(batch) else batch.take(rows), arrays)
