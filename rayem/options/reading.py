"""How input is read and annotated. Each field is a flag of prepare, train and parse."""

from functools import lru_cache
from typing import Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from rayem.core.errors import UsageError
from rayem.core.languages import check_language
from rayem.core.where import Condition, parse_condition
from rayem.options.base import Options

LARGEST = 10**15  # for any count or size, so that sums of them fit a 64-bit integer
InputFormat = Literal[
    "auto", "text", "markdown", "html", "jsonl", "json", "csv", "parquet", "warc", "sgml", "feed",
    "docx", "rtf", "nexis", "factiva", "proquest", "europresse", "nitf",
    "wacz", "tar", "zip", "conllu", "tok", "edus",
]  # fmt: skip


class InputOptions(Options):
    """Everything that decides which documents an input yields."""

    annotator: Literal["stanza", "spacy", "rules"] | None = Field(
        None,
        title="NAME",
        description="What finds sentences, words and syntax: stanza, spacy, or rules, which "
        "finds no syntax. Default: what the parsing model was trained with, else stanza.",
    )
    annotator_model: str | None = Field(
        None, title="NAME", description="The name or folder of Stanza's or spaCy's model."
    )
    lang: str | None = Field(
        None,
        title="CODE",
        description="The language of the text, such as de. Default: auto, which finds each "
        "document's own.",
    )
    edus: str | None = Field(
        None,
        title="DIR",
        description="A folder of your own EDUs, which are matched to documents by id.",
    )
    resegment: bool = Field(
        False, description="Ignore the EDUs that the input marks, and cut the text again."
    )

    input_format: InputFormat = Field(
        "auto",
        title="NAME",
        description=f"How to read the files: {', '.join(get_args(InputFormat)[1:])}, "
        "or auto, which goes by their suffixes.",
    )
    encoding: str = Field("utf-8", title="NAME", description="The encoding of text files.")
    paragraphs: Literal["auto", "blank", "line", "indent", "none"] = Field(
        "auto",
        title="RULE",
        description="Where paragraphs start: blank (after a blank line), line (on every line), "
        "indent, none, or auto, which chooses for each document.",
    )
    text_column: str = Field("text", title="COLUMN", description="The column that holds the text.")
    id_column: str | None = Field(
        None, title="COLUMN", description="The column of ids. Default: id, if present."
    )
    title_column: str | None = Field(
        None, title="COLUMN", description="The column that holds the title."
    )

    sample: int | None = Field(
        None,
        ge=1,
        le=LARGEST,
        description="Keep only a random sample of this many documents.",
    )
    sample_seed: int = Field(0, ge=0, description="The seed of --sample.")
    dedupe: bool = Field(False, description="Keep only the first of identical texts.")
    where: tuple[str, ...] = Field(
        (),
        title="CONDITION",
        description="Keep only rows with COLUMN=VALUE, or with !=, <, <=, > or >=. "
        "May be given several times.",
    )
    keep_columns: str = Field(
        "", title="A,B", description="Columns to copy to the trees: A,B or A,B:NEW_NAME."
    )

    page_columns: bool = Field(
        True, description="Leave out the title, site, dates and other fields of news."
    )

    max_document_bytes: int = Field(
        32_000_000,
        ge=1,
        le=LARGEST,
        description="Reject a document of more bytes than this.",
    )
    max_unpacked_bytes: int = Field(
        256_000_000,
        ge=1,
        le=LARGEST,
        description="Stop reading a packed file at a record that unpacks to more bytes.",
    )
    max_edus: int = Field(
        100_000, ge=1, le=LARGEST, description="Reject a document of more EDUs than this."
    )
    max_chart_units: int = Field(
        4000,
        ge=2,
        le=LARGEST,
        description="For models of the paper's recipes: the most EDUs in a sentence, sentences in "
        "a paragraph, and paragraphs in a document. Their time grows with the cube of each.",
    )
    max_sentence_tokens: int = Field(
        250, ge=2, le=LARGEST, description="Split a sentence of more tokens than this."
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
    def kept_text(self) -> list[str]:
        """Those of the kept fields that copy the text."""
        text = self.text_column.casefold()
        return [name for name, column in self.kept.items() if column.casefold() == text]

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return _conditions(self.where)

    @property
    def extra_columns(self) -> list[str]:
        """The columns that --keep-columns and --where need."""
        if not self.where and not self.keep_columns:
            return []
        return [*self.kept.values(), *(condition.column for condition in self.conditions)]

    @field_validator("lang")
    @classmethod
    def _auto(cls, lang: str | None) -> str | None:
        return None if lang == "auto" else lang

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError):
            raise UsageError(f"--encoding {self.encoding} is unknown. Try cp1252.") from None
        if self.lang is not None and not self.annotator_model:  # a model may have its own code
            check_language(self.lang)
        _conditions(self.where)
        return self


@lru_cache(16)
def _conditions(where: tuple[str, ...]) -> tuple[Condition, ...]:
    return tuple(map(parse_condition, where))
