"""How input is read and annotated. Each field is a flag of prepare, train and parse."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class InputOptions(BaseModel):
    """Everything that decides which documents an input yields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    annotator: Literal["stanza", "spacy", "rules"] | None = Field(
        None, description="What annotates text. Default: the model's own, else stanza."
    )
    annotator_model: str | None = Field(None, description="The annotator's model: name or folder.")
    lang: str | None = Field(None, description="Language code. Default: the model's own, else en.")
    edus: str | None = Field(None, description="Folder of your own EDUs, matched by document id.")
    resegment: bool = Field(False, description="Drop the input's EDU marks and segment anew.")

    sample: int | None = Field(None, ge=1, description="Keep a seeded sample of so many documents.")
    sample_seed: int = Field(0, ge=0, description="The seed of --sample.")
    dedupe: bool = Field(False, description="Keep only the first of identical texts.")
    where: tuple[str, ...] = Field((), description="Keep rows with COLUMN=VALUE. Repeatable.")
    keep_columns: str = Field("", description="Columns to copy to the trees, as A,B.")

    max_chart_units: int = Field(
        4000, ge=2, description="Most EDUs a sentence, sentences a paragraph or paragraphs a text."
    )
