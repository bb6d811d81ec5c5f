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
from rayem.training.settings import InitialTrees, LoopSettings, OptimiserSettings


@dataclass(frozen=True)
class Template:
    """A recipe before the user's `--set` values are applied."""

    settings: type[ModelSettings]  # the family's
    family: str  # a name in `models.files.FAMILIES`
    values: Mapping[str, Any]
    has_teachers: bool = True  # Without them it starts from initial trees, and teaches itself.

    @property
    def parts(self) -> list[type[BaseModel]]:
        initial = [] if self.has_teachers else [InitialTrees]
        return [LoopSettings, OptimiserSettings, self.settings, *initial]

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

    @property
    def files(self) -> list[str]:
        """Those that its settings may name."""
        return [self.model.vectors] if isinstance(self.model, PaperSettings) else []

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        return resolve(self.name, {**self.values, **settings})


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
_HEADS_ONLY = {"epochs": 3, "learning_rate": 0.0008}
DEFAULT, ADAPTERS, TRANSFORMER = "default", "adapters", "transformer"
RECIPES = {
    DEFAULT: Template(NeuralSettings, "neural", _SMALL),
    ADAPTERS: Template(NeuralSettings, "neural", _ADAPTERS),
    TRANSFORMER: Template(NeuralSettings, "neural", _TRANSFORMER),
    "paper": Template(PaperSettings, "paper", {}, has_teachers=False),
}
FINE_TUNING_RATE = 0.3  # of the recipe's learning rate
FEW_DOCUMENTS, MOST_EPOCHS = 100, 60
ENOUGH_UPDATES = {DEFAULT: 240, ADAPTERS: 100}


def resolve(name: str, overrides: Mapping[str, Any]) -> Recipe:
    if not isinstance(name, str) or name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    if name == DEFAULT and overrides.get("encoder", SMALL) != SMALL:
        name = ADAPTERS if overrides.get("adapter_rank") else TRANSFORMER
    template = RECIPES[name]
    for key in sorted(overrides.keys() - template.keys, key=str):
        if others := [other for other, each in RECIPES.items() if key in each.keys]:
            raise UsageError(f"{key} is a setting of --recipe {others[0]}, and not of {name}.")
        raise unknown(f"setting of the recipe {name}:", key, template.keys)
    parts: list[Any] = [part_of(part, {**template.values, **overrides}) for part in template.parts]
    loop, optimiser, model, *initial = parts
    values = {key: value for part in parts for key, value in part.model_dump().items()}
    return Recipe(name, template.family, loop, optimiser, model, next(iter(initial), None), values)


def for_fine_tuning(recipe: Recipe) -> dict[str, Any]:
    """The settings for a model that has been trained already."""
    model = recipe.model
    if isinstance(model, NeuralSettings) and model.adapter_rank and not model.train_adapters:
        return _HEADS_ONLY
    return {"learning_rate": round(recipe.optimiser.learning_rate * FINE_TUNING_RATE, 9)}


def for_few_documents(recipe: Recipe, documents: int) -> dict[str, Any]:
    """A small corpus is taken a document at a time, and for more epochs, to get enough updates."""
    if documents >= FEW_DOCUMENTS or recipe.name not in ENOUGH_UPDATES:
        return {}
    epochs = min(ENOUGH_UPDATES[recipe.name] // documents, MOST_EPOCHS)
    return {
        "batch_size": 1,
        "epochs": max(epochs, recipe.loop.epochs),
        "warmup_steps": min(documents, recipe.optimiser.warmup_steps),
    }
