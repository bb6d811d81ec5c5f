"""A run's plan: all that was decided before its first epoch. The epochs only read it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, PlainValidator, ValidationError

from rayem.core.errors import RayemError
from rayem.options.base import Options
from rayem.storage.corpus import CorpusShard
from rayem.storage.output import START_OVER
from rayem.storage.run import Run
from rayem.training.given_trees import GivenTrees
from rayem.training.recipes import Recipe, resolve
from rayem.training.settings import GOLD
from rayem.training.shards import TrainingShard


def _recipe(stored: Any) -> Recipe:
    return stored if isinstance(stored, Recipe) else resolve(stored["name"], stored["settings"])


class Plan(Options):
    recipe: Annotated[
        Recipe,
        PlainValidator(_recipe),
        PlainSerializer(lambda recipe: {"name": recipe.name, "settings": recipe.values}),
    ]
    has_teachers: bool  # Fixed teachers label documents. They do not if every one has a tree.
    teaches_itself: bool  # The model in training is in the committee.
    given: GivenTrees | None  # the user's trees
    start: str | None  # the model that is trained further
    start_identity: str | None  # that model's, if the run begins with its very weights
    shards: tuple[TrainingShard, ...]
    held_out: tuple[TrainingShard, ...]  # documents that measure agreement with the teachers
    split_from: tuple[str, ...] = ()  # the checksums of the shards that --dev-split drew from

    @classmethod
    def read(cls, run: Run) -> Self | None:
        try:
            return cls.model_validate_json(run.plan.read()) if run.plan.exists() else None
        except ValidationError:
            raise RayemError(f"{run.plan} is damaged. {START_OVER}") from None

    def write(self, run: Run) -> None:
        run.plan.write(self.model_dump_json(exclude_defaults=True).encode())

    @property
    def follows_teachers(self) -> bool:
        """Gold trees and the model's own are there to take it away from its teachers."""
        return self.has_teachers and not (self.given or self.teaches_itself)

    def takes_initial_trees(self, epoch: int) -> bool:
        initial = self.recipe.initial
        return initial is not None and (initial.init == GOLD or epoch <= initial.init_epochs)

    def labels_itself(self, epoch: int) -> bool:
        """Whether this epoch's E-step needs the weights of the model in training."""
        return not self.takes_initial_trees(epoch) if self.recipe.initial else self.teaches_itself

    def with_epochs(self, epochs: int) -> Self:
        """This is the one setting that may change while a run goes on."""
        recipe = resolve(self.recipe.name, self.recipe.values | {"epochs": epochs})
        return self.model_copy(update={"recipe": recipe})

    def without(self, parts: Sequence[tuple[int, int]]) -> Self:
        """The plan with these parts excluded. Each is given as its shard's number and its row."""
        shards = list(self.shards)
        for k, row in parts:
            shards[k] = replace(shards[k], excluded=tuple(sorted({*shards[k].excluded, row})))
        return self.model_copy(update={"shards": tuple(shards)})

    def located(self, run: Run, corpus: Sequence[CorpusShard]) -> Self:
        """The plan with its shards where they are now, since a run or its corpus may be moved."""
        present = {shard.sha256: shard for shard in corpus}
        for shard in (each.stored for each in self.shards):
            if shard.sha256 not in present:
                raise RayemError(f"{shard.uri} has changed, or left the input. {START_OVER}")

        def in_run(shard: CorpusShard) -> CorpusShard:
            return replace(shard, uri=(run.held_out / shard.uri.rpartition("/")[2]).uri)

        shards = tuple(replace(each, stored=present[each.stored.sha256]) for each in self.shards)
        held_out = tuple(replace(each, stored=in_run(each.stored)) for each in self.held_out)
        return self.model_copy(update={"shards": shards, "held_out": held_out})
