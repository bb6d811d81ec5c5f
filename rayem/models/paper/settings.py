"""What a saved model must know of its recipe. The defaults are the paper's."""

from pydantic import BaseModel, ConfigDict, Field


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    vectors: str = Field("hashed", description="hashed, hf:MODEL, or a GloVe or word2vec text file")
    hashed_width: int = Field(300, ge=1, description="Width of hashed word vectors")
    vocabulary: int = Field(50_000, ge=1, description="Commonest words to take from a vector file")
    label_width: int = Field(10, ge=1, description="Width of tag and relation embeddings")
    label_dropout: float = Field(0.2, ge=0, lt=1, description="Dropout on those embeddings")
    edu_width: int = Field(300, ge=1, description="Width of an EDU's vector")
    lstm_width: int = Field(125, ge=1, description="Width of each direction of the BiLSTM")
    mlp_width: int = Field(100, ge=1, description="Width of the span scorer's hidden layer")
    mlp_dropout: float = Field(0.4, ge=0, lt=1, description="Dropout on that layer")

    locality: float = Field(10.0, description="Added to a span in decoding, over its EDU count")
    sentence_boundaries: bool = Field(True, description="Give each sentence a subtree")
    paragraph_boundaries: bool = Field(True, description="Give each paragraph a subtree")

    guide_bonus: float = Field(0.0, ge=0, description="Earned by each span of the guide; 0: none")
    guide_reach: int = Field(24, ge=1, description="The guide's nodes of more EDUs are kept")
    topic_width: int = Field(128, ge=1, description="Width of the learned topic vectors")
    topic_weight: float = Field(0.0, ge=0, description="Of their cohesion, in the guide")
    vector_weight: float = Field(0.0, ge=0, description="Of pretrained vectors' cohesion, likewise")
    syntax_weight: float = Field(0.0, ge=0, description="Of the words, where there is no syntax")
    layout_weight: float = Field(0.0, ge=0, description="Of the words, in text of one paragraph")

    parser_free: bool = Field(False, description="Learn to cut EDUs, and parse from bare tokens")
    segmenter_width: int = Field(48, ge=1, description="Width of the segmenter's convolutions")
