"""Who cuts the EDUs of a table of documents: the model if it can, and else the rules."""

from collections.abc import Iterable

import pyarrow as pa

from rayem.core.batch import Batch
from rayem.core.table import to_uncut_batch
from rayem.models.parser import Parser


def batch_for(parsers: Iterable[Parser], documents: pa.Table) -> Batch:
    """The documents as these parsers take them. One that cannot cut gets the rules' EDUs."""
    cut_alone = all(parser.cuts_edus for parser in parsers)
    return to_uncut_batch(documents if cut_alone else cut_by_rules(documents))


def cut_by_rules(documents: pa.Table) -> pa.Table:
    """The documents with the rules' EDUs, where none were given. `prepare` has cut them."""
    return documents
