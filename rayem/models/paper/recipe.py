"""Every setting of a training run. The defaults are the paper's, and the others are overrides."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from rayem.core.settings import validate
from rayem.models.paper.settings import ModelSettings


class Recipe(ModelSettings):
    seed: int = Field(
        0, ge=0, description="Decides the first weights, order, dropout and negatives"
    )
    init: str = Field("RB2_RB_LB", description="A baseline, gold, trees:PATH or module:function")
    init_epochs: int = Field(3, ge=0, description="Epochs that take the initial trees as positives")
    epochs: int = Field(15, ge=1, description="Most rounds of E-step and M-steps")
    epoch_size: int | None = Field(None, ge=1, description="Documents an epoch; null for all")
    patience: int = Field(10, ge=1, description="With a dev set, epochs without gain before a stop")

    negatives: int = Field(32, ge=1, description="Negative trees a document")
    hard_negative: bool = Field(True, description="One of them is the decoder's best")
    unbounded_share: float = Field(0.4, ge=0, le=1, description="Random ones that ignore sentences")
    hide_syntax: float = Field(0.0, ge=0, le=1, description="Share scored without their syntax")

    batch_size: int = Field(10, ge=1, description="Documents an update")
    piece_size: int = Field(5, ge=1, description="Documents that one worker takes of a batch")
    learning_rate: float = Field(0.001, gt=0, description="Adam's step size")
    decay_steps: int | None = Field(None, ge=1, description="Updates until it is half; null: never")
    weight_decay: float = Field(1e-7, ge=0, description="Added to the gradient, times the weights")
    gradient_clip: float = Field(5.0, gt=0, description="Largest norm of a batch's gradient")

    shuffle_shards: int = Field(8, ge=1, description="Shards whose documents are shuffled together")
    max_training_edus: int = Field(1000, ge=2, description="Longer documents are cut for training")


_DEFAULT = {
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
_PARSER_FREE = _DEFAULT | {
    "parser_free": True,
    "hide_syntax": 1.0,
    "batch_size": 2,
    "piece_size": 2,
    "learning_rate": 0.008,
    "decay_steps": 100,
}
RECIPES: dict[str, dict[str, Any]] = {"paper": {}, "default": _DEFAULT, "parser-free": _PARSER_FREE}


def resolve(name: str, overrides: Mapping[str, Any]) -> Recipe:
    return validate(Recipe, {**RECIPES[name], **overrides})
