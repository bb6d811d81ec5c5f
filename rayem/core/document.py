"""A document on its way in: first a record as it was read, then its tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Record:
    """One document as its file holds it. Every field survives a trip through JSON."""

    id: str
    source: str
    text: str
    kind: str = "text"  # how to read `text`: "text", "markdown", "conllu", ...
    line: int = 1  # where `text` starts in its file, for messages
    title: str | None = None
    edus: list[str] | None = None  # the user's own EDUs, to be aligned to `text`
    columns: dict[str, Any] = field(default_factory=dict)
    pending: list[str] = field(default_factory=list)  # columns that --where has yet to test
    left_out: dict[str, int] = field(default_factory=dict)  # words of the input, by rule


@dataclass(frozen=True, slots=True)
class Edu:
    """An elementary discourse unit. From raw text, it is exactly `text[start:end]`."""

    text: str
    start: int | None = None
    end: int | None = None
    title: bool = False  # the offsets point into the title column, not the text


@dataclass(slots=True)
class Document:
    """An annotated document: what a corpus stores and a parser reads.

    The five token lists are equally long. Without syntax the labels are "" and the heads -1.
    There is at least one EDU, and each has at least one token. Unless EDUs came with the input,
    each sentence stands as one until the document is cut, and `edus` is empty until then.
    """

    id: str
    source: str
    words: list[str]
    tags: list[str]  # XPOS, or UPOS where there is none
    upos: list[str]
    relations: list[str]
    heads: list[int]  # the parent's index among the document's tokens; -1 for a root
    edus: list[Edu]
    edu_tokens: list[int]  # the token that opens each EDU
    sentences: list[int]  # the EDUs that open a sentence, from 0
    paragraphs: list[int]  # those of `sentences` that open a paragraph, from 0
    headings: list[int]  # per paragraph: 0 for body text, else its rank, 1 being the highest
    columns: dict[str, Any] = field(default_factory=dict)
    given_edus: bool = True  # The EDUs came with the input, so no model may cut it anew.
    gaps: list[str] | None = None  # as a `Tree` has them
    language: str | None = None  # None if the text is too short to tell
    # The rest is for whoever cuts a document whose EDUs were not given.
    never_cut: list[int] = field(default_factory=list)  # the tokens that open no EDU
    quoted: list[int] = field(default_factory=list)  # those that open a sentence in a quotation
    opening_quotes: list[int] = field(default_factory=list)  # the straight marks that open one
    text: str | None = None  # the title column, and then the text as it was given
    starts: Sequence[int] = field(default_factory=list)  # where each token starts in `text`
    body: int | None = None  # where the title column ends. None if the input has no offsets
    title_end: int = 0  # where the title ends. Any front matter after it is in no EDU
