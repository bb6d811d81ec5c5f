"""The rows of `extract --quotes`."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from rayem.core.tree import Tree
from rayem.extract.clauses import Clauses
from rayem.extract.quotes.reports import is_direct, reports
from rayem.extract.quotes.tags import Tags
from rayem.extract.stretches import Text, text_fields

FIELDS = text_fields("attribution", "quote")
FIELDS |= {
    "parts": pa.list_(pa.list_(pa.int32())),
    "direct": pa.bool_(),
    "confidence": pa.float64(),
}
FIELDS |= text_fields("sentence")


def quote_rows(tree: Tree) -> Iterator[dict[str, Any]]:
    tags = Tags(tree, text := Text(tree), Clauses(tree))
    for report in reports(tags):
        yield {
            **text.columns("attribution", [report.tag]),
            **text.columns("quote", report.parts),
            "parts": [list(placed) for part in report.parts if (placed := text.offsets(part))],
            "direct": is_direct(tags, report),
            "confidence": report.confidence,
            **text.columns("sentence", [text.whole_sentences([report.tag, *report.parts])]),
        }
