"""The settings of training itself, whatever the family. The defaults are the paper's."""

from pydantic import Field

from rayem.options.base import Settings

GOLD, STORED = "gold", "trees:"  # values of `init`


class LoopSettings(Settings):
    seed: int = Field(0, ge=0, lt=2**64, description="Decides all that is random in training")
    epochs: int = Field(15, ge=1, description="Most rounds of an E-step and a pass of M-steps")
    epoch_size: int | None = Field(None, ge=1, description="Documents in an epoch; null for all")
    patience: int = Field(
        10, ge=1, description="Epochs without a better score before the run stops"
    )
    batch_size: int | None = Field(
        10, ge=1, description="Documents in an update; null: more for a larger corpus"
    )
    piece_size: int | None = Field(
        5, ge=1, description="Documents that one worker takes of a batch; null: half, at most 4"
    )
    shuffle_shards: int = Field(
        8, ge=1, le=10**6, description="Shards whose documents are shuffled together"
    )
    max_training_edus: int = Field(1000, ge=2, description="Longer documents are cut for training")


class OptimiserSettings(Settings):
    learning_rate: float = Field(0.001, gt=0, description="Adam's step size")
    warmup_steps: int = Field(
        0, ge=0, description="Updates over which the learning rate rises from 0"
    )
    anneal: bool = Field(
        False, description="Let the learning rate fall to 0 by the end of the last epoch"
    )
    decay_steps: int | None = Field(
        None, ge=1, description="Updates after which the learning rate is half; null for never"
    )
    weight_decay: float = Field(1e-7, ge=0, description="Added to the gradient, times the weights")
    gradient_clip: float = Field(5.0, gt=0, description="Largest norm of a batch's gradient")


class InitialTrees(Settings):
    """For a recipe whose only teacher is the model itself."""

    init: str = Field("RB2_RB_LB", description="A baseline, gold, trees:PATH or module:function")
    init_epochs: int = Field(3, ge=0, description="Epochs that take the initial trees as targets")
