"""Recipes: named values for the settings of the loop, the optimiser and a family of models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from rayem.core.errors import UsageError
from rayem.core.settings import part_of, unknown
from rayem.models.neural.settings import SMALL, NeuralSettings
from rayem.models.paper.settings import PaperSettings
from rayem.models.settings import ModelSettings
from rayem.training.settings import InitialTrees, LoopSettings, OptimiserSettings, TeacherSettings


@dataclass(frozen=True)
class Template:
    """A recipe before the user's `--set` values are applied."""

    settings: type[ModelSettings]  # the family's
    family: str  # a name in `models.files.FAMILIES`
    values: Mapping[str, Any]
    has_teachers: bool = True  # Without them it starts from initial trees, and teaches itself.

    @property
    def parts(self) -> list[type[BaseModel]]:
        targets = TeacherSettings if self.has_teachers else InitialTrees
        return [LoopSettings, OptimiserSettings, self.settings, targets]

    @property
    def keys(self) -> set[str]:
        return {key for part in self.parts for key in part.model_fields}


@dataclass(frozen=True)
class Recipe:
    name: str
    family: str
    loop: LoopSettings
    optimiser: OptimiserSettings
    model: ModelSettings
    initial: InitialTrees | None  # None if the recipe takes teachers
    values: dict[str, Any]  # every setting, under its `--set` key


_SMALL = {
    "epochs": 6,
    "batch_size": None,
    "piece_size": None,
    "max_training_edus": 300,
    "learning_rate": 0.003,
    "warmup_steps": 30,
    "anneal": True,
    "weight_decay": 0.0,
    "gradient_clip": 1.0,
}
_TRANSFORMER = _SMALL | {
    "encoder": "hf:FacebookAI/roberta-base",
    "epochs": 5,
    "batch_size": 1,
    "piece_size": 1,
    "learning_rate": 0.0015,
    "encoder_rate": 0.05,
}
_ADAPTERS = _TRANSFORMER | {
    "encoder": "hf:FacebookAI/xlm-roberta-large",
    "adapter_rank": 16,
    "encoder_layers": 20,
    "frozen_layers": 8,
    "encoder_rate": 0.4,
    "heads": 3,
    "temperature": 2.0,
    "head_width": 192,
    "dropout": 0.3,
    "root_weight": 2.0,
    "syntax_dropout": 1.0,
}
DEFAULT, ADAPTERS, TRANSFORMER = "default", "adapters", "transformer"
RECIPES = {
    DEFAULT: Template(NeuralSettings, "neural", _SMALL),
    ADAPTERS: Template(NeuralSettings, "neural", _ADAPTERS),
    TRANSFORMER: Template(NeuralSettings, "neural", _TRANSFORMER),
    "paper": Template(PaperSettings, "paper", {}, has_teachers=False),
}
RETIRED = ("guided", "parser-free")
# The keys of those two. A stored run of `paper` lists them too, with no effect.
RETIRED_KEYS = {
    *("guide_bonus", "guide_reach", "topic_width", "topic_weight", "vector_weight"),
    *("syntax_weight", "layout_weight", "parser_free", "segmenter_width"),
}


def retired(what: str) -> UsageError:
    return UsageError(
        f"{what} The recipes guided and parser-free are retired: their stored models still parse, "
        "but they no longer train. Use the default recipe with --teacher prior."
    )


def resolve(name: str, overrides: Mapping[str, Any]) -> Recipe:
    if name in RETIRED:
        raise retired(f"The recipe {name} cannot be used.")
    if not isinstance(name, str) or name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    for key in sorted(overrides.keys() & RETIRED_KEYS):
        raise retired(f"{key} is no setting of the recipe {name}.")
    if name == DEFAULT and overrides.get("encoder", SMALL) != SMALL:
        name = ADAPTERS if overrides.get("adapter_rank") else TRANSFORMER
    template = RECIPES[name]
    for key in sorted(overrides.keys() - template.keys, key=str):
        if others := [other for other, each in RECIPES.items() if key in each.keys]:
            raise UsageError(f"{key} is a setting of --recipe {others[0]}, and not of {name}.")
        raise unknown(f"setting of the recipe {name}:", key, template.keys)
    parts: list[Any] = [part_of(part, {**template.values, **overrides}) for part in template.parts]
    loop, optimiser, model, targets = parts
    values = {key: value for part in parts for key, value in part.model_dump().items()}
    initial = None if template.has_teachers else targets
    return Recipe(name, template.family, loop, optimiser, model, initial, values)
