"""The settings of the paper's model and loss. The defaults are its authors'."""

from pydantic import Field

from rayem.models.settings import ModelSettings

WIDEST = 4096  # A wider layer would not fit a worker's memory.


def width(default: int, of: str) -> int:
    return Field(default, ge=1, le=WIDEST, description=f"Width of {of}")


class PaperSettings(ModelSettings):
    vectors: str = Field("hashed", description="hashed, hf:MODEL, or a GloVe or word2vec text file")
    hashed_width: int = width(300, "hashed word vectors")
    vocabulary: int = Field(50_000, ge=1, description="Commonest words to take from a vector file")
    label_width: int = width(10, "the embeddings of tags and dependency labels")
    label_dropout: float = Field(0.2, ge=0, lt=1, description="Dropout on those embeddings")
    edu_width: int = width(300, "an EDU's vector")
    lstm_width: int = width(125, "each direction of the BiLSTM")
    mlp_width: int = width(100, "the span scorer's hidden layer")
    mlp_dropout: float = Field(0.4, ge=0, lt=1, description="Dropout on that layer")

    locality: float = Field(10.0, description="Added to a span in decoding, over its EDU count")
    sentence_boundaries: bool = Field(True, description="Give each sentence a subtree")
    paragraph_boundaries: bool = Field(True, description="Give each paragraph a subtree")

    negatives: int = Field(32, ge=1, le=10_000, description="Negative trees for each document")
    hard_negative: bool = Field(True, description="One of them is the decoder's best")
    unbounded_share: float = Field(
        0.4, ge=0, le=1, description="Share of the random ones that ignore sentences"
    )
    hide_syntax: float = Field(
        0.0, ge=0, le=1, description="Share of documents that are scored without their syntax"
    )
