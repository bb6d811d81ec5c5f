"""Who cuts the EDUs of a table of documents: the model if it can, and else the rules."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch, ranges
from rayem.core.table import to_batch, token_texts, with_edus
from rayem.models import registry
from rayem.models.parser import Parser
from rayem.text.cutting import cut_by_rules, open_batch

__all__ = ["batch_for", "cut_by_rules", "with_edus"]


def batch_for(parsers: Collection[Parser], documents: pa.Table) -> Batch:
    """The documents as these parsers take them. One that cannot cut gets the rules' EDUs."""
    if any(parser.reads_text for parser in parsers):
        return _in_pieces(documents)
    can_cut = [parser.cuts_edus for parser in parsers]
    documents = documents if all(can_cut) else cut_by_rules(documents)
    return open_batch(documents) if any(can_cut) else to_batch(documents)


def _in_pieces(documents: pa.Table) -> Batch:
    """The documents with their text, and the EDUs that each one's language gets by default."""
    batch, languages = open_batch(documents), documents["language"].to_pylist()
    edges, wanted = batch.edu_tokens[batch.document_edus], np.zeros(batch.edu_tokens[-1], bool)
    wanted[batch.edu_tokens[:-1]] = True
    for language in set(languages) if batch.cuts is not None else ():
        rows = np.flatnonzero([each == language for each in languages])
        cutter = registry.for_language(language).parser()
        cut, _ = cutter.cut_and_parse(batch_for([cutter], documents.take(rows)))
        wanted[ranges(edges[rows], np.diff(edges)[rows])[cut.edu_tokens[:-1]]] = True
    return replace(batch.with_edus(np.flatnonzero(wanted)), texts=token_texts(documents))
