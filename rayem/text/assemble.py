"""From tokens to a document: EDUs with their texts, and units within the limits."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import regex

from rayem.core.document import Document, Edu, Record
from rayem.core.errors import BadDocumentError
from rayem.core.tokens import Tokens
from rayem.options import InputOptions
from rayem.text import layout
from rayem.text.align import Span
from rayem.text.clean import CleanText

_TOKENS_PER_EDU = 25  # Prose has about ten.
_ROUGH_TOKEN = regex.compile(r"(?V1)(?:[\w--\p{Han}]{1,50}|\S)\s*")
_PAUSES = {**dict.fromkeys(".!?。！？", 3), **dict.fromkeys(";:；：", 2), **dict.fromkeys(",，", 1)}


@dataclass(slots=True)
class RawText:
    """A record's title and text, end to end, and their clean form."""

    original: str
    body: int  # where the text starts, after the title
    clean: CleanText
    title: layout.Paragraph | None = None  # from a column or from front matter
    prose: int = 0  # where the text goes on after that title and any front matter

    @classmethod
    def of(cls, record: Record, options: InputOptions) -> "RawText":
        check_length(record.text, options)
        check_length(record.title or "", options)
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

    def tiled(self, starts: list[int]) -> list[Edu]:
        """EDUs that start at these places of the clean text, and leave out only front matter."""
        edges = [*map(self.clean.original, starts), len(self.original)]
        # Markup at the top of the text belongs to its first EDU.
        first = bisect_left(edges, self.prose, 0, len(starts))
        head = [self.title.start, *edges[1:first], self.title.end] if self.title and first else []
        rest = [self.prose, *edges[first + 1 :]] if first < len(starts) else []
        return [self._edu(*span) for span in (*pairwise(head), *pairwise(rest))]

    def at(self, spans: list[Span]) -> list[Edu]:
        """The EDUs at these places of the clean text."""
        starts = [self.clean.original(start) for start, _ in spans]
        limits = [*starts[1:], len(self.original)]
        return [
            self._edu(start, min(self.clean.original_end(end), limit))
            for start, (_, end), limit in zip(starts, spans, limits, strict=True)
        ]

    def _edu(self, start: int, end: int) -> Edu:
        title = start < self.body
        text = self.original[start : min(end, self.body) if title else end].rstrip()
        end = start + len(text) - (0 if title else self.body)
        text = text.lstrip()
        return Edu(text, end - len(text), end, title)


def split_long_sentences(tokens: Tokens, limit: int) -> None:
    """Cut at an EDU if there are any, else at the strongest pause in the limit's second half."""
    marked = set(tokens.edus)
    extra = []
    for start, end in tokens.sentence_spans():
        while end - start > limit:
            start = max(
                range(start + (limit + 1) // 2, start + limit + 1),
                key=lambda k: (
                    tokens.starts[k] > tokens.starts[k - 1],
                    k in marked,
                    _PAUSES.get(tokens.words[k - 1], 0),
                    k,
                ),
            )
            extra.append(start)
    if extra:
        tokens.sentences = sorted(tokens.sentences + extra)


def check_length(text: str, options: InputOptions) -> None:
    """Refuse a text of very many tokens before any memory is spent on them."""
    most = _TOKENS_PER_EDU * max(options.max_edus, InputOptions.model_fields["max_edus"].default)
    if len(text) > most and next(islice(_ROUGH_TOKEN.finditer(text), most, None), None):
        raise BadDocumentError(
            f"more than {most:,} words and marks. Split the document, or raise --max-edus."
        )


def check_size(edus: int, paragraphs: int, options: InputOptions) -> None:
    if edus > options.max_edus:
        raise BadDocumentError(
            f"more than {options.max_edus:,} EDUs. Split the document, or raise --max-edus."
        )
    if paragraphs > options.max_chart_units:
        raise BadDocumentError(
            f"{paragraphs:,} paragraphs, and a chart takes {options.max_chart_units:,} units. "
            "Split the document, into chapters for instance, or raise --max-chart-units."
        )


def document(
    record: Record,
    tokens: Tokens,
    edus: list[Edu],
    options: InputOptions,
    note: Callable[[str], None],
) -> Document:
    """A sentence or paragraph that would start inside an EDU is joined to the one before."""
    edu_of = {token: k for k, token in enumerate(tokens.edus)}
    ranks = {edu_of[token]: rank for token, rank in tokens.paragraphs.items() if token in edu_of}
    sentences = sorted({edu_of[token] for token in tokens.sentences if token in edu_of} | {*ranks})

    limit = options.max_chart_units
    if len(edus) > limit:
        before = len(sentences) + len(ranks)
        sentences = _capped(sentences, len(edus), limit)
        openings = [bisect_left(sentences, edu) for edu in sorted(ranks)]
        ranks = {sentences[k]: 0 for k in _capped(openings, len(sentences), limit)} | ranks
        if len(sentences) + len(ranks) > before:
            note(f"a paragraph or sentence of over {limit:,} units was cut (--max-chart-units).")
    check_size(len(edus), len(ranks), options)
    paragraphs = sorted(ranks)
    return Document(
        record.id,
        record.source,
        tokens.words,
        tokens.tags,
        tokens.upos,
        tokens.relations,
        tokens.heads,
        edus,
        tokens.edus,
        sentences,
        paragraphs,
        [ranks[edu] for edu in paragraphs],
        record.columns,
    )


def _capped(starts: list[int], total: int, limit: int) -> list[int]:
    """The starts of these runs, with each run above the limit cut into equal parts."""
    result: list[int] = []
    for start, end in pairwise([*starts, total]):
        parts = -(-(end - start) // limit)
        result += (start + k * (end - start) // parts for k in range(parts))
    return result
