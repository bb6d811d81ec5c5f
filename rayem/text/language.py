"""A record's language."""

import re

import pyarrow as pa

from rayem.core.detection import SAMPLE, detect
from rayem.core.document import Record
from rayem.core.languages import base_language
from rayem.options import InputOptions

_FORM = re.compile(r"^\d+\t([^\t]+)", re.MULTILINE)  # a word of CoNLL-U


def language_of(record: Record, options: InputOptions) -> str | None:
    """What --lang says, or else what the text shows. None if it is too short to tell."""
    if options.lang:
        return base_language(options.lang)
    if record.kind in ("conllu", "tok"):
        return detect(" ".join(_FORM.findall(record.text, 0, 100 * SAMPLE)))
    short = record.title and len(record.text) < SAMPLE
    return detect(f"{record.title}\n{record.text}" if short else record.text)


def in_language(documents: pa.Table, lang: str | None) -> pa.Table:
    """A corpus's documents, in the language that --lang names if it is given."""
    if lang is None:
        return documents
    column = pa.repeat(pa.scalar(base_language(lang)), len(documents))
    return documents.set_column(documents.column_names.index("language"), "language", column)
