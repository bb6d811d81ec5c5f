"""The options of the commands that read trees: extract and evaluate."""

from typing import Self

from pydantic import Field, model_validator

from rayem.core.errors import UsageError
from rayem.options.base import Options


class ExtractOptions(Options):
    quotes: bool = Field(False, description="A row for each quotation, with who says it.")
    causes: bool = Field(False, description="A row for each cause and effect, with who claims it.")
    relations: bool = Field(False, description="A row for each relation, with both of its texts.")
    relation: tuple[str, ...] = Field(
        (), title="NAME", description="Keep only this class or fine relation. Repeatable."
    )
    min_confidence: float | None = Field(
        None, title="P", description="Keep only rows that are at least this sure."
    )
    contains: str | None = Field(None, title="TEXT", description="Keep only rows with this phrase.")
    main: bool = Field(False, description="A row for each text's main statement.")
    passages: int | None = Field(
        None, title="CHARACTERS", description="Cut each text into passages of at most this size."
    )
    overlap: int = Field(
        0, title="CHARACTERS", description="Repeat up to so much of the passage before."
    )
    summary: int | None = Field(
        None, title="WORDS", description="Summarise each text in at most so many words."
    )

    @property
    def from_relations(self) -> bool:
        return self.quotes or self.causes or self.relations

    @model_validator(mode="after")
    def _check(self) -> Self:
        budgets = [each for each in (self.passages, self.summary) if each is not None]
        if len(budgets) + self.main + self.quotes + self.causes + self.relations != 1:
            raise UsageError(
                "Give one of --quotes, --causes, --relations, --main, --passages CHARACTERS "
                "and --summary WORDS."
            )
        if self.overlap and self.passages is None:
            raise UsageError("--overlap goes with --passages.")
        if self.relation and not self.relations:
            raise UsageError("--relation goes with --relations.")
        if (self.contains or self.min_confidence) and not self.from_relations:
            raise UsageError(
                "--min-confidence and --contains go with --quotes, --causes or --relations."
            )
        _check_confidence(self.min_confidence or 0)
        if budgets:
            check_budget(budgets[0], self.overlap)
        return self


class EvaluateOptions(Options):
    binarize: bool = Field(False, description="Make gold nodes binary, branching to the right.")
    by_characters: bool = Field(
        False, description="Match spans by their text, where the EDUs differ."
    )
    min_confidence: float = Field(
        0, title="P", description="In the tables by relation, count only nodes this sure."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_confidence(self.min_confidence)
        return self


def check_budget(budget: int, overlap: int = 0) -> None:
    if budget < 1:
        raise UsageError(f"The budget must be at least 1, not {budget}.")
    if not 0 <= overlap < budget:
        raise UsageError(f"The overlap must be from 0 to {budget - 1}, not {overlap}.")


def _check_confidence(least: float) -> None:
    if not 0 <= least <= 1:
        raise UsageError(f"--min-confidence is a probability, from 0 to 1, and not {least}.")
