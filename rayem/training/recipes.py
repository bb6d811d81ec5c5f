"""Recipes: named values for the settings of the loop, the optimiser and a family of models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from rayem.core.settings import part_of, unknown
from rayem.models.neural.settings import SHAPE, SMALL, NeuralSettings
from rayem.models.paper.guided.settings import GuidedSettings, family_for
from rayem.training.settings import InitialTrees, LoopSettings, OptimiserSettings


@dataclass(frozen=True)
class Template:
    """A recipe before the user's `--set` values are applied."""

    settings: type[BaseModel]  # the family's
    family: Callable[[Any], str]  # from those settings to a name in `models.files.FAMILIES`
    values: Mapping[str, Any]
    has_teachers: bool = True  # Without them it starts from initial trees, and teaches itself.
    shape: Sequence[str] = ()  # the settings that a model takes over from the one in `--from`

    @property
    def parts(self) -> list[type[BaseModel]]:
        own: list[type[BaseModel]] = [LoopSettings, OptimiserSettings, self.settings]
        return own if self.has_teachers else [*own, InitialTrees]

    @property
    def keys(self) -> set[str]:
        return {key for part in self.parts for key in part.model_fields}


@dataclass(frozen=True)
class Recipe:
    name: str
    family: str
    loop: LoopSettings
    optimiser: OptimiserSettings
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
_GUIDED = {
    "init": "prior",
    "epochs": 8,
    "hashed_width": 32,
    "edu_width": 32,
    "lstm_width": 16,
    "mlp_width": 16,
    "mlp_dropout": 0.1,
    "locality": 0.0,
    "paragraph_boundaries": False,
    "guide_bonus": 3.0,
    "topic_weight": 0.6,
    "vector_weight": 1.0,
    "syntax_weight": 1.0,
    "layout_weight": 0.25,
    "negatives": 4,
    "hide_syntax": 0.3,
    "learning_rate": 0.005,
}
# The segmenter needs many more updates than the rest.
_PARSER_FREE = _GUIDED | {
    "parser_free": True,
    "hide_syntax": 1.0,
    "batch_size": 2,
    "piece_size": 2,
    "learning_rate": 0.008,
    "decay_steps": 100,
}
DEFAULT, TRANSFORMER, GUIDED = "default", "transformer", "guided"
RECIPES = {
    DEFAULT: Template(NeuralSettings, lambda _: "neural", _SMALL, shape=SHAPE),
    TRANSFORMER: Template(NeuralSettings, lambda _: "neural", _TRANSFORMER, shape=SHAPE),
    "paper": Template(GuidedSettings, family_for, {}, has_teachers=False),
    GUIDED: Template(GuidedSettings, family_for, _GUIDED, has_teachers=False),
    "parser-free": Template(GuidedSettings, family_for, _PARSER_FREE, has_teachers=False),
}


def resolve(name: str, overrides: Mapping[str, Any]) -> Recipe:
    if not isinstance(name, str) or name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    if name == DEFAULT and overrides.keys() & RECIPES[GUIDED].keys - RECIPES[DEFAULT].keys:
        name = GUIDED  # It was once called `default`, and commands that set its keys still work.
    elif name == DEFAULT and overrides.get("encoder", SMALL) != SMALL:
        name = TRANSFORMER
    template = RECIPES[name]
    for key in sorted(overrides.keys() - template.keys, key=str):
        raise unknown(f"setting of the recipe {name}:", key, template.keys)
    parts: list[Any] = [part_of(part, {**template.values, **overrides}) for part in template.parts]
    loop, optimiser, model, *initial = parts
    values = {key: value for part in parts for key, value in part.model_dump().items()}
    return Recipe(name, template.family(model), loop, optimiser, next(iter(initial), None), values)
