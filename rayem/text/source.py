"""A record as the annotator gets it: laid out, cleaned, and checked against the limits."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import regex

from rayem.core.batch import Ints
from rayem.core.document import Edu, Record
from rayem.core.edu_texts import edu_between
from rayem.core.errors import BadDocumentError
from rayem.core.tokens import Tokens
from rayem.inputs import conllu
from rayem.options import InputOptions
from rayem.text import align, layout
from rayem.text.align import Span
from rayem.text.clean import CleanText, plain
from rayem.text.objects import tokens_of
from rayem.text.sentences import sentence_starts, sentences

_TOKENS_PER_EDU = 25  # Prose has about ten.
_ROUGH_TOKEN = regex.compile(r"(?V1)(?:[\w--\p{Han}]{1,50}|\S)\s*")


@dataclass(frozen=True, slots=True)
class Article:
    """A record that is ready to be prepared."""

    record: Record
    language: str | None
    annotated: Any = None  # the user's own Stanza or spaCy document of the text


@dataclass(frozen=True, slots=True)
class RawText:
    """A record's title and text, end to end, and their clean form."""

    original: str
    body: int  # where the text starts, after the title
    clean: CleanText
    title: layout.Paragraph | None = None  # from a column or from front matter
    prose: int = 0  # where the text goes on after that title and any front matter

    @classmethod
    def of(cls, record: Record, options: InputOptions) -> "RawText":
        _check_length(record.text, options)
        _check_length(record.title or "", options)
        mode = "edus" if record.kind == "edus" else options.paragraphs
        markdown = record.kind == "markdown"
        found = layout.paragraphs(record.text, mode, markdown=markdown)
        title = record.title if record.title and record.title.strip() else ""
        matter, heading = layout.front_matter(record.text) if markdown else (0, None)
        if title:
            heading = layout.Paragraph(0, len(title), layout.TITLE)
        if heading:
            lower = any(paragraph.rank == layout.TITLE for paragraph in found)
            shift = len(title)
            found = [heading] + [
                replace(p, start=shift + p.start, end=shift + p.end, rank=p.rank and p.rank + lower)
                for p in found
            ]
        original = title + record.text
        clean = CleanText(original, found, markdown=markdown)
        return cls(original, len(title), clean, heading, len(title) + matter)

    def token_starts(self, starts: Sequence[int]) -> Ints:
        """These places of the clean text in the original. Leading markup goes with its token."""
        found = self.clean.original(starts)
        first = bisect_left(found, self.prose)
        found[first : first + 1] = self.prose
        if self.title and first:
            found[0] = self.title.start
        return found

    def edus_at(self, spans: list[Span]) -> list[Edu]:
        """The EDUs at these places of the clean text."""
        starts = self.clean.original([start for start, _ in spans]).tolist()
        limits = [*starts[1:], len(self.original)]
        ends = (self.clean.original_end(end) for _, end in spans)
        return [
            Edu(*edu_between(self.original, start, min(end, limit), self.body))
            for start, end, limit in zip(starts, ends, limits, strict=True)
        ]


@dataclass(frozen=True, slots=True)
class Source:
    article: Article
    tokens: Tokens  # Of raw text, they hold only the clean text so far.
    raw: RawText | None  # None for CoNLL-U
    given: list[Span] | None  # the user's own EDUs, in `tokens.text`


def read(article: Article, options: InputOptions, language: str) -> Source:
    """All that needs no annotator, so that a document past a limit is refused at once."""
    record, raw, given = article.record, None, None
    if article.annotated is not None:
        tokens = tokens_of(article.annotated, options)
        raw = RawText(tokens.text, 0, CleanText.verbatim(tokens.text))
    elif record.kind in ("conllu", "tok"):
        tokens = conllu.parse(record)
        if record.kind == "tok":
            found = sentences(tokens.text, tokens.starts, language)
            tokens = replace(tokens, sentences=sorted({*tokens.sentences, *found}))
        if options.resegment:
            tokens = replace(tokens, edus=[])
        check_edus(len(tokens.edus), options)
    else:
        raw = RawText.of(record, options)
        tokens = Tokens(raw.clean.text)
        if not tokens.text:
            raise BadDocumentError("the document is empty.")
        check_edus(len(raw.clean.paragraphs), options)
        if len(tokens.text) > 10 * options.max_edus and not record.edus:
            check_edus(len(sentence_starts(tokens.text, language)), options)
    if record.edus and not options.resegment:
        check_edus(len(record.edus), options)
        edus = [plain(edu, tokens.text) for edu in record.edus] if raw else record.edus
        given = align.locate(edus, tokens.text)
    return Source(article, tokens, raw, given)


def check_edus(count: int, options: InputOptions) -> None:
    if count > options.max_edus:
        raise BadDocumentError(too_many_edus(options))


def too_many_edus(options: InputOptions) -> str:
    return f"more than {options.max_edus:,} EDUs. Split the document, or raise --max-edus."


def _check_length(text: str, options: InputOptions) -> None:
    """Refuse a text of very many tokens before any memory is spent on them."""
    most = _TOKENS_PER_EDU * max(options.max_edus, InputOptions.model_fields["max_edus"].default)
    if len(text) > most and next(islice(_ROUGH_TOKEN.finditer(text), most, None), None):
        raise BadDocumentError(
            f"more than {most:,} words and marks. Split the document, or raise --max-edus."
        )
