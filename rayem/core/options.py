"""How input is read and annotated. Each field is a flag of prepare, train and parse."""

from functools import lru_cache
from typing import Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from rayem.core.errors import UsageError
from rayem.core.languages import check_language
from rayem.core.where import Condition, parse_condition

LARGEST = 10**15  # for any count or size, so that sums of them fit a 64-bit integer
TREE_FIELDS = frozenset(
    {"id", "source", "edus", "sentences", "paragraphs", "spans", "nuclearity", "relations"}
)
InputFormat = Literal[
    "auto", "text", "markdown", "html", "jsonl", "json", "csv", "parquet", "warc", "sgml", "tar",
    "zip", "conllu", "tok", "edus",
]  # fmt: skip


class InputOptions(BaseModel):
    """Everything that decides which documents an input yields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    annotator: Literal["stanza", "spacy", "rules"] | None = Field(
        default=None,
        description="What finds sentences, words and syntax: stanza, spacy, or rules, which "
        "finds no syntax. Default: what the parsing model was trained with, else stanza.",
    )
    annotator_model: str | None = Field(
        default=None, description="The name or folder of Stanza's or spaCy's model."
    )
    lang: str | None = Field(
        default=None,
        description="The language of the text, such as de. Default: the parsing model's, else en.",
    )
    edus: str | None = Field(
        default=None, description="A folder of your own EDUs, which are matched to documents by id."
    )
    resegment: bool = Field(
        default=False, description="Ignore the EDUs that the input marks, and cut the text again."
    )

    input_format: InputFormat = Field(
        default="auto",
        description=f"How to read the files: {', '.join(get_args(InputFormat)[1:])}, "
        "or auto, which goes by their suffixes.",
    )
    encoding: str = Field(default="utf-8", description="The encoding of text files.")
    paragraphs: Literal["auto", "blank", "line", "indent", "none"] = Field(
        default="auto",
        description="Where paragraphs start: blank (after a blank line), line (on every line), "
        "indent, none, or auto, which chooses for each document.",
    )
    text_column: str = Field(default="text", description="The column that holds the text.")
    id_column: str | None = Field(
        default=None, description="The column of ids. Default: id, if present."
    )
    title_column: str | None = Field(default=None, description="The column that holds the title.")

    sample: int | None = Field(
        default=None,
        ge=1,
        le=LARGEST,
        description="Keep only a random sample of this many documents.",
    )
    sample_seed: int = Field(default=0, ge=0, description="The seed of --sample.")
    dedupe: bool = Field(default=False, description="Keep only the first of identical texts.")
    where: tuple[str, ...] = Field(
        default=(),
        description="Keep only rows with COLUMN=VALUE, or with !=, <, <=, > or >=. "
        "May be given several times.",
    )
    keep_columns: str = Field(
        default="", description="Columns to copy to the trees: A,B or A,B:NEW_NAME."
    )

    max_document_bytes: int = Field(
        default=32_000_000,
        ge=1,
        le=LARGEST,
        description="Reject a document of more bytes than this.",
    )
    max_unpacked_bytes: int = Field(
        default=256_000_000,
        ge=1,
        le=LARGEST,
        description="Stop reading a packed file at a record that unpacks to more bytes.",
    )
    max_edus: int = Field(
        default=100_000, ge=1, le=LARGEST, description="Reject a document of more EDUs than this."
    )
    max_chart_units: int = Field(
        default=4000,
        ge=2,
        le=LARGEST,
        description="The most EDUs in a sentence, sentences in a paragraph, and paragraphs in a "
        "document. Parsing time grows with the cube of each.",
    )
    max_sentence_tokens: int = Field(
        default=250, ge=2, le=LARGEST, description="Split a sentence of more tokens than this."
    )

    @property
    def kept(self) -> dict[str, str]:
        """For each field that --keep-columns adds to a tree, the column that it copies."""
        pairs = (item.partition(":") for item in self.keep_columns.split(",") if item.strip())
        kept = {(new or old).strip(): old.strip() for old, _, new in pairs}
        if kept.get("id") == (self.id_column or "id"):
            del kept["id"]  # every tree has it already
        return kept

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return _conditions(self.where)

    @property
    def extra_columns(self) -> list[str]:
        """The columns that --keep-columns and --where need."""
        if not self.where and not self.keep_columns:
            return []
        return [*self.kept.values(), *(condition.column for condition in self.conditions)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError):
            raise UsageError(f"--encoding {self.encoding} is unknown. Try cp1252.") from None
        if self.lang is not None and not self.annotator_model:  # a model may have its own code
            check_language(self.lang)
        _conditions(self.where)
        for name, column in self.kept.items():
            if name in TREE_FIELDS:
                raise UsageError(
                    f"--keep-columns: trees have a field '{name}' of their own. "
                    f"Keep the column under another name, as in {column}:input_{column}."
                )
        return self


@lru_cache(16)
def _conditions(where: tuple[str, ...]) -> tuple[Condition, ...]:
    return tuple(map(parse_condition, where))
