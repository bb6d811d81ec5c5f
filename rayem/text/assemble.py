"""From an annotated text to a document, with its given EDUs or with what is needed to cut some."""

import re
from array import array
from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rayem.core.document import Document, Edu
from rayem.core.edu_texts import fields_of, gaps_between
from rayem.core.tokens import Tokens
from rayem.inputs import conllu
from rayem.options import InputOptions
from rayem.text import align, conventions, quotations
from rayem.text.align import Span
from rayem.text.source import Source, check_edus

_PAUSES = {**dict.fromkeys(".!?。！？", 3), **dict.fromkeys(";:；：", 2), **dict.fromkeys(",，", 1)}
_INNER_HYPHEN = re.compile(r"[-‐‑](?<=\w.)(?=\w)")
_OPENING_QUOTE = re.compile(r"""["'](?<=\s.)(?=\S)""")


class Annotated(NamedTuple):
    tokens: Tokens
    # The stretches that are one EDU each. None where the conventions of news do not apply.
    whole: list[Span] | None = None


def with_short_sentences(tokens: Tokens, limit: int) -> Tokens:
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
    return replace(tokens, sentences=sorted(tokens.sentences + extra)) if extra else tokens


def document(source: Source, annotated: Annotated, options: InputOptions) -> Document:
    if source.given is None and not annotated.tokens.edus:
        return _uncut(source, annotated, options)
    record, tokens = source.article.record, annotated.tokens
    if source.given is None:
        edus = list(map(Edu, conllu.edu_texts(tokens)))
    else:
        tokens = align.impose(tokens, source.given)
        if source.raw and record.kind != "edus":
            edus = source.raw.edus_at(source.given)
        else:
            edus = [Edu(text.strip()) for text in record.edus or []]
    found = _with_units(source, tokens)
    gaps = gaps_between(map(fields_of, edus), record.text, found.paragraphs)
    return replace(found, edus=edus, gaps=gaps)


def _uncut(source: Source, annotated: Annotated, options: InputOptions) -> Document:
    tokens, never_cut = annotated.tokens, _never_cut(annotated)
    written = [k for k in tokens.sentences if k not in never_cut]
    check_edus(len(written), options)
    sentences = tokens.sentences if annotated.whole is None else quotations.grouped(tokens)
    sentences = sorted({*sentences, *tokens.paragraphs} - never_cut)
    quotes = (bisect_left(tokens.starts, q.start()) for q in _OPENING_QUOTE.finditer(tokens.text))
    found = replace(
        _with_units(source, replace(tokens, sentences=sentences, edus=sentences)),
        given_edus=False,
        never_cut=sorted(never_cut),
        quoted=sorted({*written} - {*sentences}),
        opening_quotes=list(quotes),
    )
    if (raw := source.raw) is None or source.article.record.kind == "edus":
        return replace(found, text=tokens.text, starts=tokens.starts)
    starts = array("i", raw.token_starts(tokens.starts).tobytes())
    title_end = raw.title.end if raw.title else 0
    return replace(found, text=raw.original, starts=starts, body=raw.body, title_end=title_end)


def _never_cut(annotated: Annotated) -> set[int]:
    """The tokens that open no EDU, whatever rules or a model may say."""
    tokens, whole = annotated
    starts = tokens.starts
    found = set((np.flatnonzero(np.diff(starts) == 0) + 1).tolist())  # inside a contraction
    for hyphen in _INNER_HYPHEN.finditer(tokens.text):
        found.update(
            range(bisect_left(starts, hyphen.start()), bisect_left(starts, hyphen.end() + 1))
        )
    found.difference_update(tokens.sentences)
    return found if whole is None else found | conventions.never_cut(tokens, whole)


def _with_units(source: Source, tokens: Tokens) -> Document:
    """A sentence or paragraph that would start inside an EDU is joined to the one before."""
    record = source.article.record
    edu_of = {token: k for k, token in enumerate(tokens.edus)}
    ranks = {edu_of[token]: rank for token, rank in tokens.paragraphs.items() if token in edu_of}
    sentences = sorted({edu_of[token] for token in tokens.sentences if token in edu_of} | {*ranks})
    paragraphs = sorted(ranks)
    return Document(
        record.id,
        record.source,
        tokens.words,
        tokens.tags,
        tokens.upos,
        tokens.relations,
        tokens.heads,
        [],
        tokens.edus,
        sentences,
        paragraphs,
        [ranks[edu] for edu in paragraphs],
        record.columns,
        language=source.article.language,
    )
