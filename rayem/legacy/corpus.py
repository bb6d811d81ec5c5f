"""A corpus's shard of formats 1 to 3, which stored the rules' EDUs in place of the text.

The text is put together again from those EDUs, so that a model can cut it anew. The EDUs stay too,
since the runs that were begun on the corpus count on them.
"""

from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rayem.core.detection import detect
from rayem.core.document import Edu
from rayem.core.nodes import Prose
from rayem.core.table import SCHEMA

_REACH = 600  # characters of markup between two words, such as a link's address
# Format 1 did not say whose EDUs these are, so they count as given.
_DEFAULTS: dict[str, Any] = {
    **{name: [] for name in ("never_cut", "quoted", "opening_quotes", "starts")},
    "given_edus": True,
    "gaps": None,
    "text": None,
    "body": None,
    "title_end": 0,
}


def is_earlier(schema: pa.Schema) -> bool:
    return "starts" not in schema.names


def upgraded(table: pa.Table) -> pa.Table:
    """The shard with today's columns. If it was read without `edus`, it gets no text."""
    columns = {name: [value] * len(table) for name, value in _DEFAULTS.items()}
    columns |= {name: table[name] for name in table.column_names}
    if "language" not in columns:
        openings = pc.list_slice(table["words"].cast(pa.list_(pa.string())), 0, 300)
        columns["language"] = list(map(detect, pc.binary_join(openings, " ").to_pylist()))
    if "edus" in columns and "given_edus" in table.column_names:
        needed = "given_edus", "words", "edus", "edu_tokens", "paragraphs", "gaps", "never_cut"
        rows = pa.table({name: columns[name] for name in needed}).to_pylist()
        found = [_DEFAULTS | (row if row["given_edus"] else _with_text(row)) for row in rows]
        for name in ("text", "starts", "body", "title_end", "never_cut"):
            columns[name] = [row[name] for row in found]
    return pa.table(columns, pa.schema(field for field in SCHEMA if field.name in columns))


def _with_text(row: dict[str, Any]) -> dict[str, Any]:
    edus = [Edu(**edu) for edu in row["edus"]]
    prose = Prose(edus, frozenset(row["paragraphs"]), row["gaps"])
    body = max((edu.end or 0 for edu in edus if edu.title), default=0)
    pieces: list[str] = []
    starts, never_cut, size = [], set(row["never_cut"]), 0
    for k, (first, end) in enumerate(pairwise([*row["edu_tokens"], len(row["words"])])):
        edu, gap = edus[k], prose.before(k) if k else ""
        if edu.start is not None:
            width = edu.start + body * (not edu.title) - size
            gap = gap.ljust(width)[:width]
        pieces += gap, edu.text
        size += len(gap)
        cursor = 0
        for token, word in enumerate(row["words"][first:end], first):
            # A word that its text spells otherwise, as with an entity, stays with the one before.
            at = edu.text.find(word, cursor, cursor + len(word) + _REACH)
            if token > first and (at < 0 or edu.text[cursor:at].strip()):
                never_cut.add(token)
            starts.append(size + (0 if token == first else cursor if at < 0 else at))
            cursor = cursor if at < 0 else at + len(word)
        size += len(edu.text)
    return {
        "text": "".join(pieces),
        "starts": starts,
        "body": None if edus[0].start is None else body,
        "title_end": body,
        "never_cut": sorted(never_cut),
    }
