"""Who teaches a run: its recipe, teachers, given trees and start, from the user's options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rayem.core.errors import UsageError
from rayem.core.forest import NUCLEARITY
from rayem.core.labelled import relation_of
from rayem.jobs.bulk.checks import has_raw_text
from rayem.jobs.parser import TableParser
from rayem.models.committee import committee_labels
from rayem.models.prior.registry import PRIOR
from rayem.options import InputOptions, TrainOptions
from rayem.storage.location import Location
from rayem.storage.run import Run
from rayem.training.given_trees import GivenTrees
from rayem.training.recipes import RECIPES, RETIRED_KEYS, Recipe, resolve, retired
from rayem.training.targets import Initialiser, OwnTrees, StoredTrees, Targets
from rayem.training.teachers import Teachers

GOLD, STORED, SELF = "gold", "trees:", "self"
SIZES = "batch_size", "piece_size"
FINE_TUNING_RATE = 0.3  # of the recipe's learning rate, for a model that has been trained already


@dataclass(frozen=True)
class Teaching:
    recipe: Recipe
    given: str | None = None  # where the user's trees are
    initialiser: Initialiser | None = None
    teachers: Sequence[TableParser] = ()
    teaches_itself: bool = False
    start: TableParser | None = None
    unused: Mapping[str, Any] = field(default_factory=dict)  # retired keys that the run lists

    @property
    def names(self) -> list[str]:
        return [teacher.name for teacher in self.teachers] + [SELF] * self.teaches_itself

    @property
    def locations(self) -> list[str | None]:
        """The files and folders that it reads."""
        models = [each.name for each in (*self.teachers, self.start) if each and each.stored]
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

    def input_options(
        self, inputs: Sequence[str], options: InputOptions, out: Location
    ) -> InputOptions:
        """Raw text needs no syntax if every teacher cuts its own EDUs."""
        if self.teachers and all(teacher.segmenter for teacher in self.teachers):
            return self.teachers[0].defaults(options, raw=has_raw_text(inputs, options, out))
        return options

    def labels(self, given: GivenTrees | None) -> Sequence[str]:
        """The gold trees' relations if they name any, else those of the start and the teachers."""
        if given and (named := [label for label in given.labels if relation_of(label)]):
            return named
        asked = self.teachers if not given or given.missing else ()
        members = [each.parser for each in (*asked, self.start) if each]
        return committee_labels(members) or NUCLEARITY

    def targets(self, run: Run, given: GivenTrees | None) -> tuple[Targets, Targets]:
        """Those of the first epochs, and those of the others."""
        if self.recipe.initial is None:
            teachers = Teachers(self.teachers, given, run.teachers_trees, self.teaches_itself)
            return teachers, teachers
        first = StoredTrees(given) if given else self.initialiser
        assert first
        return first, first if self.recipe.initial.init == GOLD else OwnTrees()


def choose(
    name: str,
    overrides: Mapping[str, Any],
    options: TrainOptions,
    lang: str | None,
    begun: Mapping[str, Any] | None,
) -> Teaching:
    """`begun` is the manifest of the run that is being continued, if there is one."""
    earlier = begun["settings"] if begun and isinstance(begun.get("settings"), dict) else {}
    if earlier.get("guide_bonus") or earlier.get("parser_free"):
        raise retired("The run in --out cannot go on.")
    recipe = resolve(name, overrides)
    # Where the recipe leaves a size to the corpus, a run keeps the one that it was begun with.
    if kept := {key: earlier[key] for key in SIZES if earlier.get(key) and not recipe.values[key]}:
        overrides = kept | dict(overrides)
        recipe = resolve(name, overrides)
    if recipe.initial is None:
        return _with_teachers(recipe, name, overrides, options, lang)
    if options.teacher or options.start:
        raise UsageError(
            f"--teacher and --from are for the recipes default and transformer, and this is "
            f"{recipe.name}."
        )
    init = recipe.initial.init
    if (init == GOLD) != (options.gold is not None):
        raise UsageError(
            f"Supervised training with {recipe.name} takes both --set init=gold and --gold TREES."
        )
    unused = {key: earlier[key] for key in RETIRED_KEYS & earlier.keys()}
    if options.gold or init.startswith(STORED):
        return Teaching(recipe, options.gold or init.removeprefix(STORED), unused=unused)
    return Teaching(recipe, initialiser=Initialiser(init, recipe.loop.seed), unused=unused)


def _with_teachers(
    recipe: Recipe,
    name: str,
    overrides: Mapping[str, Any],
    options: TrainOptions,
    lang: str | None,
) -> Teaching:
    teachers = [
        TableParser(PRIOR) if teacher == PRIOR else TableParser.of(teacher, None)
        for teacher in options.teacher
        if teacher != SELF
    ]
    start = TableParser.of(options.start, None) if options.start else None
    if not options.teacher:
        teachers = [TableParser.default(lang)]
        if not start and _fits(teachers[0], recipe) and not recipe.values.get("word_vectors"):
            start = teachers[0]  # A small corpus then gives no worse a model than parse has.
    if start and start.stored:
        if start.stored.description["family"] != recipe.family:
            raise UsageError(f"--from {start.name}: only a model of the recipe {name} will do.")
        own, shape = start.stored.description["settings"], RECIPES[recipe.name].shape
        overrides = {key: own[key] for key in shape} | dict(overrides)
        recipe = resolve(name, overrides)
        if not _fits(start, recipe):
            raise UsageError(
                f"--from {start.name}: leave {', '.join(shape)} as that model has them."
            )
        rate = recipe.optimiser.learning_rate * FINE_TUNING_RATE
        recipe = resolve(name, {"learning_rate": round(rate, 9)} | overrides)
    return Teaching(recipe, options.gold, None, teachers, SELF in options.teacher, start)


def _fits(model: TableParser, recipe: Recipe) -> bool:
    """Whether the recipe's network has this model's shape."""
    if not model.stored or model.stored.description["family"] != recipe.family:
        return False
    own = model.stored.description["settings"]
    return all(own.get(key) == recipe.values.get(key) for key in RECIPES[recipe.name].shape)
