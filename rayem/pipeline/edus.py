"""Who cuts the EDUs of a table of documents: the model if it can, and else the rules."""

from collections.abc import Iterable

import pyarrow as pa

from rayem.core.batch import Batch
from rayem.core.table import with_edus
from rayem.models.parser import Parser
from rayem.text.cutting import cut_by_rules, open_batch

__all__ = ["batch_for", "cut_by_rules", "with_edus"]


def batch_for(parsers: Iterable[Parser], documents: pa.Table) -> Batch:
    """The documents as these parsers take them. One that cannot cut gets the rules' EDUs."""
    cut_alone = all(parser.cuts_edus for parser in parsers)
    return open_batch(documents if cut_alone else cut_by_rules(documents))
