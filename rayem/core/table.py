"""Documents as an Arrow table, one a row: the form of a corpus shard."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields

import numpy as np
import pyarrow as pa

from rayem.core.batch import DOCUMENT, PARAGRAPH, SENTENCE, Batch, Ints, Strings, offsets
from rayem.core.document import Document, Edu

EDU_TYPE = pa.struct(
    [("text", pa.string()), ("start", pa.int32()), ("end", pa.int32()), ("title", pa.bool_())]
)
LABELS = ("words", "tags", "upos", "relations")
_INDICES = ("heads", "edu_tokens", "sentences", "paragraphs", "headings")
SCHEMA = pa.schema(
    [("id", pa.string()), ("source", pa.string()), ("edus", pa.list_(EDU_TYPE))]
    + [(name, pa.list_(pa.dictionary(pa.int32(), pa.string()))) for name in LABELS]
    + [(name, pa.list_(pa.int32())) for name in _INDICES]
    + [("columns", pa.string())]  # kept columns, as one JSON object
    + [("given_edus", pa.bool_())]
)


def to_table(documents: Sequence[Document]) -> pa.Table:
    columns = {f.name: [getattr(d, f.name) for d in documents] for f in fields(Document)}
    columns["edus"] = [[(e.text, e.start, e.end, e.title) for e in d.edus] for d in documents]
    columns["columns"] = [json.dumps(d.columns) for d in documents]
    return pa.table(columns, schema=SCHEMA)


def to_documents(table: pa.Table) -> Iterator[Document]:
    for row in table.to_pylist():
        edus = [Edu(**edu) for edu in row["edus"]]
        yield Document(**row | {"edus": edus, "columns": json.loads(row["columns"])})


def to_batch(table: pa.Table) -> Batch:
    """The table's arrays, with indices counted from its first row. The `edus` column is unused."""
    heads, tokens = _flat(table, "heads")
    edu_tokens, edus = _flat(table, "edu_tokens")
    token_edges, edu_edges = offsets(tokens), offsets(edus)

    opens = np.zeros(edu_edges[-1], np.int8)
    for level, name in ((SENTENCE, "sentences"), (PARAGRAPH, "paragraphs")):
        starts, counts = _flat(table, name)
        opens[starts + np.repeat(edu_edges[:-1], counts)] = level
    opens[edu_edges[:-1]] = DOCUMENT
    ranks, _ = _flat(table, "headings")

    words, tags, upos, dependencies = (_strings(table, name) for name in LABELS)
    return Batch(
        words,
        tags,
        upos,
        dependencies,
        heads=np.where(heads < 0, -1, heads + np.repeat(token_edges[:-1], tokens)),
        edu_tokens=np.append(edu_tokens + np.repeat(token_edges[:-1], edus), token_edges[-1]),
        opens=opens,
        headings=ranks.astype(np.int8)[np.cumsum(opens >= PARAGRAPH) - 1],
        ids=table["id"].to_pylist(),
    )


def _flat(table: pa.Table, name: str) -> tuple[Ints, Ints]:
    """A list column's values, and how many of them each row has."""
    column = table[name].combine_chunks()
    return column.flatten().to_numpy(), np.diff(column.offsets.to_numpy())


def _strings(table: pa.Table, name: str) -> Strings:
    column = table[name].combine_chunks().flatten()
    values = column.dictionary.to_numpy(zero_copy_only=False).tolist()
    return Strings(column.indices.to_numpy(), values)
