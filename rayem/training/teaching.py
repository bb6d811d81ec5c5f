"""Who teaches a run: its recipe, teachers, given trees and start, from the user's options."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rayem.core.errors import UsageError
from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import class_of
from rayem.core.languages import ENGLISH
from rayem.legacy.outputs import settings_of
from rayem.models import registry
from rayem.models.committee import finest
from rayem.models.prior.initialisers import PRIOR
from rayem.models.registry import Model
from rayem.options import InputOptions, TrainOptions
from rayem.pipeline.annotation import options_for
from rayem.storage.run import Run
from rayem.training.given_trees import GivenTrees
from rayem.training.recipes import (
    ADAPTERS,
    DEFAULT,
    RETIRED_KEYS,
    Recipe,
    resolve,
    retired,
)
from rayem.training.targets import Initialiser, OwnTrees, StoredTrees, Targets
from rayem.training.teachers import Teachers, committee_for

GOLD, STORED, SELF = "gold", "trees:", "self"
SIZES = "batch_size", "piece_size"
FINE_TUNING_RATE = 0.3  # of the recipe's learning rate, for a model that has been trained already
# A corpus of fewer documents is taken one at a time, and for more epochs, to get enough updates.
FEW_DOCUMENTS, MOST_EPOCHS = 100, 60
ENOUGH_UPDATES = {DEFAULT: 240, ADAPTERS: 100}


@dataclass(frozen=True)
class Teaching:
    recipe: Recipe
    overrides: Mapping[str, Any]  # the settings that the user or --from has decided
    given: str | None = None  # where the user's trees are
    initialiser: Initialiser | None = None
    teachers: Sequence[Model] = ()
    teaches_itself: bool = False
    start: Model | None = None
    unused: Mapping[str, Any] = field(default_factory=dict)  # retired keys that the run lists

    @property
    def names(self) -> list[str]:
        return [teacher.name for teacher in self.teachers] + [SELF] * self.teaches_itself

    @property
    def locations(self) -> list[str | None]:
        """The files and folders that it reads."""
        models = [each.folder for each in (*self.teachers, self.start) if each]
        return [self.given, self.recipe.values.get("vectors"), *models]

    @property
    def identity(self) -> dict[str, Any]:
        """What a run must find unchanged in order to continue."""
        return {
            "family": self.recipe.family,
            "teachers": [each.identity for each in self.teachers] + [SELF] * self.teaches_itself,
            "start": self.start and self.start.identity,
            **self.unused,
        }

    @property
    def memory(self) -> int:
        """The bytes that a worker needs for its large models, or else 0."""
        return sum(teacher.memory for teacher in self.teachers) + self.trainer_memory

    @property
    def trainer_memory(self) -> int:
        return self.recipe.model.training_memory

    @property
    def translation(self) -> dict[str, Any]:
        """The settings that carry `en` over to another language, through a teacher's encoder."""
        return next(filter(None, (each.translation for each in self.teachers)), {})

    def annotating(self, options: InputOptions) -> InputOptions:
        """Raw text gets syntax only if the recipe or a teacher's model has to read some."""
        if self.recipe.initial:
            return options
        readers = (each for each in self.teachers if each.stored and not each.cuts_edus)
        return options_for(next(readers, None), options)

    def fitting(self, language: str | None, documents: int) -> dict[str, Any]:
        """What follows from the corpus: the packaged model to start from, and some settings."""
        recipe, start, settings = self.recipe, None, {}
        only_prior = self.teachers and not any(each.stored for each in self.teachers)
        if not (self.start or only_prior or recipe.values.get("word_vectors")):
            packaged = registry.for_language(language)
            english = registry.for_language(ENGLISH)
            if _fits(packaged, recipe):
                start, settings = packaged.name, {"learning_rate": _fine_tuning_rate(recipe)}
            elif self.translation and _fits(english, recipe):
                start, settings = english.name, self.translation
        if documents < FEW_DOCUMENTS and recipe.name in ENOUGH_UPDATES:
            epochs = min(ENOUGH_UPDATES[recipe.name] // documents, MOST_EPOCHS)
            settings |= {
                "batch_size": 1,
                "epochs": max(epochs, recipe.loop.epochs),
                "warmup_steps": min(documents, recipe.optimiser.warmup_steps),
            }
        return {"start": start, "settings": settings}

    def fitted(self, fitting: Mapping[str, Any] | None) -> "Teaching":
        if not fitting:
            return self
        recipe = resolve(self.recipe.name, {**fitting["settings"], **self.overrides})
        start = registry.packaged(fitting["start"]) if fitting["start"] else self.start
        return replace(self, recipe=recipe, start=start)

    def labels(
        self, given: GivenTrees | None, languages: Iterable[str | None]
    ) -> tuple[list[str], list[str]]:
        """The labels that the model is to know, and those of them that its targets can have.

        It keeps those of its start, unless the gold trees are in another scheme of relations.
        """
        gold = given.labels if given else []
        asked = languages if self.teachers and (not given or given.missing) else ()
        members = {each for language in asked for each in committee_for(self.teachers, language)}
        taught = [label for member in members for label in member.labels]
        inherited = self.start.labels if self.start else []
        own, known = ({*map(class_of, each)} - {""} for each in (gold, [*taught, *inherited]))
        if 2 * len(own - known) > len(own):
            return finest(gold), finest(gold)
        labels = finest([*gold, *taught, *inherited])
        if not any(map(class_of, labels)):
            labels = list(NUCLEARITY)
        return labels, labels if self.teaches_itself else sorted({*gold, *taught})

    def fixed_teachers(self, run: Run) -> Teachers:
        return Teachers(self.teachers, run.teachers_trees, self.recipe.values["lead"])

    def targets(self, run: Run, given: GivenTrees | None) -> tuple[Targets, Targets]:
        """Those of the first epochs, and those of the others."""
        if self.recipe.initial is None:
            teachers = replace(self.fixed_teachers(run), gold=given, uses_model=self.teaches_itself)
            return teachers, teachers
        first = StoredTrees(given) if given else self.initialiser
        assert first
        return first, first if self.recipe.initial.init == GOLD else OwnTrees()


def choose(
    name: str, overrides: Mapping[str, Any], options: TrainOptions, begun: Mapping[str, Any] | None
) -> Teaching:
    """`begun` is the manifest of the run that is being continued, if there is one."""
    earlier = settings_of(begun, {}) if begun and begun["kind"] == "run" else {}
    if earlier.get("guide_bonus") or earlier.get("parser_free"):
        raise retired("The run in --out cannot go on.")
    recipe = resolve(name, overrides)
    # Where the recipe leaves a size to the corpus, a run keeps the one that it was begun with.
    if kept := {key: earlier[key] for key in SIZES if earlier.get(key) and not recipe.values[key]}:
        overrides = kept | dict(overrides)
        recipe = resolve(name, overrides)
    if recipe.initial is None:
        return _with_teachers(recipe, overrides, _as_begun(options, earlier))
    if options.teacher or options.start or options.max_words or options.max_hours:
        raise UsageError(
            f"--teacher, --from and budgets are for recipes with teachers, and {recipe.name} "
            "teaches itself."
        )
    init = recipe.initial.init
    if (init == GOLD) != (options.gold is not None):
        raise UsageError(
            f"Supervised training with {recipe.name} takes both --set init=gold and --gold TREES."
        )
    unused = {key: earlier[key] for key in RETIRED_KEYS & earlier.keys()}
    if options.gold or init.startswith(STORED):
        return Teaching(recipe, overrides, options.gold or init.removeprefix(STORED), unused=unused)
    initialiser = Initialiser(init, recipe.loop.seed)
    return Teaching(recipe, overrides, initialiser=initialiser, unused=unused)


def _as_begun(options: TrainOptions, earlier: Mapping[str, Any]) -> TrainOptions:
    """With no --teacher, a run goes on with the packaged models that it began with."""
    teachers, start = earlier.get("teachers", ()), earlier.get("start")
    if options.teacher or len(teachers) != 1 or teachers[0] not in (*registry.PACKAGED, PRIOR):
        return options
    start = options.start or (start if start in registry.PACKAGED else None)
    return options.model_copy(update={"teacher": tuple(teachers), "start": start})


def _with_teachers(recipe: Recipe, overrides: Mapping[str, Any], options: TrainOptions) -> Teaching:
    names = options.teacher or [registry.TEACHER]
    teachers = [registry.named(name) for name in names if name != SELF]
    start = registry.named(options.start) if options.start else None
    if start:
        if not (shape := start.settings.shape):
            raise UsageError(f"--from {start.name}: only a neural model can be trained further.")
        name = ADAPTERS if start.settings.download else recipe.name
        overrides = start.settings.further | dict(overrides)
        recipe = resolve(name, overrides)
        if not _fits(start, recipe):
            raise UsageError(
                f"--from {start.name}: leave {', '.join(shape)} as that model has them."
            )
        overrides = {"learning_rate": _fine_tuning_rate(recipe)} | overrides
        recipe = resolve(name, overrides)
    return Teaching(recipe, overrides, options.gold, None, teachers, SELF in names, start)


def _fine_tuning_rate(recipe: Recipe) -> float:
    return round(recipe.optimiser.learning_rate * FINE_TUNING_RATE, 9)


def _fits(model: Model, recipe: Recipe) -> bool:
    """Whether the recipe's network has this model's shape."""
    return model.settings.shape is not None and model.settings.shape == recipe.model.shape
