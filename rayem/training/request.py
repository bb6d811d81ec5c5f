"""What the user asks of a run: its recipe, teachers, start and trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rayem.core.errors import UsageError
from rayem.legacy.outputs import settings_of
from rayem.models import registry
from rayem.models.prior.initialisers import PRIOR
from rayem.models.registry import LanguageModel, Model
from rayem.options import InputOptions, LanguageModelOptions, TrainOptions
from rayem.options.running import DEFAULT_WORDS
from rayem.pipeline.annotation import options_for
from rayem.storage.location import locate
from rayem.training.given_trees import TreeIndex
from rayem.training.initial_trees import Initialiser
from rayem.training.recipes import ADAPTERS, Recipe, for_fine_tuning, resolve
from rayem.training.settings import GOLD, STORED

SELF = "self"  # as a teacher, the model in training


@dataclass(frozen=True)
class Request:
    inputs: Sequence[str]
    options: TrainOptions
    reading: InputOptions
    recipe: Recipe
    settings: Mapping[str, Any]  # those that the user has set
    trees: str | None = None  # where the user's trees are
    initialiser: Initialiser | None = None
    teachers: Sequence[Model] = ()
    teaches_itself: bool = False
    start: Model | None = None

    @cached_property
    def index(self) -> TreeIndex | None:
        """The user's trees."""
        return TreeIndex(self.trees) if self.trees else None

    @property
    def language_model(self) -> LanguageModel | None:
        return next((each for each in self.teachers if isinstance(each, LanguageModel)), None)

    @property
    def budget(self) -> int | None:
        """The most words that the teachers may label. --max-hours is converted later."""
        by_default = self.teachers and not self.options.max_hours
        return self.options.max_words or (DEFAULT_WORDS if by_default else None)

    @property
    def locations(self) -> list[str | None]:
        """The files and folders of trees, vectors and models that the run reads."""
        models = [each.folder for each in (*self.teachers, self.start) if each]
        return [self.trees, self.options.dev_trees, *self.recipe.files, *models]

    def memory(self, *, teachers: bool = True) -> int:
        """The bytes that a worker needs for its large models, or else 0."""
        labelling = sum(teacher.memory for teacher in self.teachers) * teachers
        return labelling + self.recipe.model.training_memory

    def identity(self) -> dict[str, Any]:
        """All that must stay the same for a run to continue."""
        recipe, options, named = self.recipe, self.options, self.recipe.initial is None
        return {
            "family": recipe.family,
            "teachers": [each.identity for each in self.teachers] + [SELF] * self.teaches_itself,
            "start": self.start and self.start.identity,
            **{key: value for key, value in recipe.values.items() if key != "epochs"},
            "initial trees": self.index and self.index.identity(labels=named),
            "fine relations": self.index and self.index.identity(labels=named, fine=True),
            "lang": self.reading.lang,
            "dev": options.dev and locate(options.dev).uri,
            **options.model_dump(include={"dev_split", "max_words", "max_hours"}),
        }

    def annotating(self, reading: InputOptions) -> InputOptions:
        """Raw text gets syntax only if the recipe or a teacher's model has to read some."""
        if self.recipe.initial:
            return reading
        readers = (each for each in self.teachers if each.stored and not each.cuts_edus)
        return options_for(next(readers, None), reading)


def request_for(
    inputs: Sequence[str],
    recipe: str,
    settings: Mapping[str, Any],
    options: TrainOptions,
    reading: InputOptions,
    begun: Mapping[str, Any] | None,
    asking: LanguageModelOptions | None = None,
) -> Request:
    """`begun` is the manifest of the run that is being continued, if there is one."""
    request = Request(inputs, options, reading, resolve(recipe, settings), settings, options.gold)
    if (initial := request.recipe.initial) is None:
        identity = settings_of(begun, {}) if begun and begun["kind"] == "run" else {}
        return _with_teachers(replace(request, options=_as_begun(options, identity)), asking)
    if options.teacher or options.start or options.max_words or options.max_hours:
        raise UsageError(
            f"--teacher, --from and budgets are for recipes with teachers, and {recipe} "
            "teaches itself."
        )
    if (initial.init == GOLD) != (options.gold is not None):
        raise UsageError(
            f"Supervised training with {recipe} takes both --set init=gold and --gold TREES."
        )
    if initial.init.startswith(STORED):
        return replace(request, trees=initial.init.removeprefix(STORED))
    if options.gold:
        return request
    return replace(request, initialiser=Initialiser(initial.init, request.recipe.loop.seed))


def _as_begun(options: TrainOptions, begun: Mapping[str, Any]) -> TrainOptions:
    """With no --teacher, a run goes on with the packaged models that it began with."""
    teachers, start = begun.get("teachers", ()), begun.get("start")
    if options.teacher or len(teachers) != 1 or teachers[0] not in (*registry.PACKAGED, PRIOR):
        return options
    start = options.start or (start if start in registry.PACKAGED else None)
    return options.model_copy(update={"teacher": tuple(teachers), "start": start})


def _with_teachers(request: Request, asking: LanguageModelOptions | None) -> Request:
    names = request.options.teacher or [registry.TEACHER]
    teachers = [registry.named(name, asking) for name in names if name != SELF]
    request = replace(request, teachers=teachers, teaches_itself=SELF in names)
    if request.options.max_hours and not teachers:
        raise UsageError("--max-hours times a run's teachers, and this run has none but itself.")
    if sum(isinstance(each, LanguageModel) for each in teachers) > 1:
        raise UsageError("At most one --teacher can be a language model.")
    if request.options.max_hours and request.language_model:
        raise UsageError("A language model's budget is --max-tokens or --max-words, not hours.")
    if not request.options.start:
        return request
    start = registry.named(request.options.start)
    if not (shape := start.settings.shape):
        raise UsageError(f"--from {start.name}: only a neural model can be trained further.")
    name = ADAPTERS if start.settings.download else request.recipe.name
    recipe = resolve(name, {**start.settings.further, **request.settings})
    may_change = start.settings.table if recipe.model.takes_word_vectors else {}
    if recipe.changed(may_change).model.shape != shape:
        raise UsageError(f"--from {start.name}: leave {', '.join(shape)} as that model has them.")
    recipe = recipe.changed({**for_fine_tuning(recipe), **request.settings})
    return replace(request, recipe=recipe, start=start)
