"""The settings of the neural family."""

from typing import Self

from pydantic import Field, model_validator

from rayem.models.hub import HUB
from rayem.options.base import Settings

SMALL = "small"
# These decide the shapes of the parameters, so a model that goes on from another keeps them.
SHAPE = ("encoder", "encoder_layers", "adapter_rank", "word_width", "word_rows", "head_width")


class NeuralSettings(Settings):
    encoder: str = Field(
        SMALL, pattern=f"^({SMALL}$|{HUB}.)", description="small, or hf:NAME of a pretrained one"
    )
    encoder_revision: str | None = Field(
        None, description="The commit of that, or of word_vectors; null for the latest"
    )
    adapter_rank: int = Field(
        0, ge=0, le=256, description="Of the adapters that are trained in place of a transformer"
    )
    encoder_layers: int | None = Field(
        None, ge=1, le=64, description="Layers to use; null for all of a transformer's, or 4"
    )
    frozen_layers: int = Field(0, ge=0, description="A transformer's lowest layers to leave as is")
    encoder_rate: float = Field(1.0, gt=0, description="Multiplies the encoder's learning rate")
    quantise: bool = Field(True, description="A transformer parses in int8 on a CPU")
    bfloat16: bool = Field(
        False, description="A transformer trains in bfloat16 on a CPU, as it always does on a GPU"
    )

    word_width: int = Field(96, ge=2, le=1024, description="Width of the small encoder")
    word_rows: int = Field(32_768, ge=1, le=1 << 20, description="Rows of its hashed word table")
    word_vectors: str | None = Field(
        None, pattern=f"^{HUB}.", description="hf:NAME, whose word vectors that table starts from"
    )

    heads: int = Field(1, ge=1, le=8, description="With adapters: so many layers each get a head")
    head_width: int = Field(
        128, ge=2, le=1024, multiple_of=2, description="Width of an EDU's vector"
    )
    dropout: float = Field(0.15, ge=0, lt=1, description="Dropout on the EDUs' vectors")
    word_dropout: float = Field(0.08, ge=0, lt=1, description="Dropout in the small encoder")
    margin: float = Field(1.0, ge=0, description="By which the right split must beat the others")
    root_weight: float = Field(
        0.0, ge=0, description="A node counts 1, plus this times its share of the document"
    )
    syntax_dropout: float = Field(
        0.7, ge=0, le=1, description="Share of documents that are trained on without their syntax"
    )
    layout_dropout: float = Field(
        0.1, ge=0, le=1, description="Share trained on without paragraph breaks and headings"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.heads > 1 and not self.adapter_rank:
            raise ValueError("Several heads need adapters: use --recipe adapters")
        return self
