"""The settings of the neural family."""

from typing import Any, Self

from pydantic import Field, model_validator

from rayem.models.hub import HUB
from rayem.models.settings import ModelSettings

SMALL = "small"
TABLE = ("word_rows", "shortest_affix")
# These decide the shapes of the parameters, so a model that goes on from another keeps them.
SHAPE = ("encoder", "encoder_layers", "adapter_rank", "word_width", "head_width", *TABLE)
ADAPTERS_SHAPE = (*SHAPE, "encoder_revision", "frozen_layers", "heads")


class NeuralSettings(ModelSettings):
    encoder: str = Field(
        SMALL, pattern=f"^({SMALL}$|{HUB}.)", description="small, or hf:NAME of a pretrained one"
    )
    encoder_revision: str | None = Field(
        None, description="The Hugging Face revision of encoder or word_vectors; null: the latest"
    )
    adapter_rank: int = Field(
        0, ge=0, le=256, description="Rank of the adapters; 0 trains the transformer itself"
    )
    train_adapters: bool = Field(
        True, description="With false, the default for --from, only the heads learn: far faster"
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
    shortest_affix: int = Field(
        3, ge=1, le=3, description="It reads a word's first and last three letters, down to so many"
    )
    word_vectors: str | None = Field(
        None, pattern=f"^{HUB}.", description="hf:NAME, whose word vectors that table starts from"
    )

    heads: int = Field(1, ge=1, le=8, description="With adapters: so many layers each get a head")
    new_heads: bool = Field(False, description="With --from: keep only that model's encoder")
    temperature: float = Field(
        1.0, gt=0, description="Divides the splits' scores in parsing, for heads that are too sure"
    )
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

    @property
    def cuts_edus(self) -> bool:
        return True

    @property
    def names_relations(self) -> bool:
        return True

    @property
    def is_slow(self) -> bool:
        return self.encoder != SMALL

    @property
    def training_memory(self) -> int:
        frozen = self.adapter_rank and not self.train_adapters
        return self.memory if frozen else 2 * self.memory

    @property
    def download(self) -> str | None:
        return self.encoder.removeprefix(HUB) if self.is_slow and self.adapter_rank else None

    @property
    def shape(self) -> dict[str, Any]:
        return self.model_dump(include={*(ADAPTERS_SHAPE if self.adapter_rank else SHAPE)})

    @property
    def table(self) -> dict[str, Any]:
        return self.model_dump(include={*TABLE})

    @property
    def further(self) -> dict[str, Any]:
        """Training the adapters again gains nothing, and takes many times as long."""
        heads_only = {"train_adapters": False} if self.adapter_rank else {}
        return self.shape | {"temperature": self.temperature} | heads_only

    @property
    def takes_word_vectors(self) -> bool:
        return bool(self.word_vectors)

    def translation(self, revision: str | None) -> dict[str, Any]:
        return {"word_vectors": self.encoder, "encoder_revision": revision} if self.download else {}
