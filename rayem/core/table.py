"""Documents as an Arrow table, one a row: the form of a corpus shard."""

import json
from collections.abc import Collection, Iterator, Sequence, Sized
from dataclasses import fields, replace
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.batch import (
    ALWAYS,
    DOCUMENT,
    NEVER,
    PARAGRAPH,
    QUOTED,
    SENTENCE,
    Batch,
    Ints,
    Strings,
    offsets,
)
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
    + [(name, pa.list_(pa.int32())) for name in ("never_cut", "quoted")]
    + [("gaps", pa.list_(pa.string())), ("language", pa.string())]
)


def to_table(documents: Sequence[Document]) -> pa.Table:
    names = (field.name for field in fields(Document))
    columns: dict[str, Any] = {name: [getattr(d, name) for d in documents] for name in names}
    columns["edus"] = edu_column(columns["edus"])
    for name in LABELS:
        if documents and not any(map(any, columns[name])):
            columns[name] = _blank_column(columns[name])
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

    parents = np.repeat(token_edges[:-1], tokens)
    parents += heads
    parents[heads < 0] = -1

    words, tags, upos, dependencies = (_strings(table, name) for name in LABELS)
    return Batch(
        words,
        tags,
        upos,
        dependencies,
        heads=parents,
        edu_tokens=np.append(edu_tokens + np.repeat(token_edges[:-1], edus), token_edges[-1]),
        opens=opens,
        headings=ranks.astype(np.int8)[np.cumsum(opens >= PARAGRAPH) - 1],
        ids=table["id"].to_pylist(),
    )


def to_uncut_batch(table: pa.Table) -> Batch:
    """The same, with `cuts` that let a model find the EDUs unless they came with the input."""
    batch, given = to_batch(table), table["given_edus"].to_numpy()
    if given.all():
        return batch
    edges = batch.edu_tokens[batch.document_edus]
    cuts = np.repeat(given * np.int8(NEVER), np.diff(edges))
    cuts[batch.edu_tokens[batch.edus_of(np.flatnonzero(given))]] = ALWAYS
    for name, value in (("never_cut", NEVER), ("quoted", QUOTED)):
        tokens, counts = _flat(table, name)
        cuts[tokens + np.repeat(edges[:-1], counts)] = value
    return replace(batch, cuts=cuts)


def without_rows(table: pa.Table, rows: Collection[int]) -> pa.Table:
    return table.take(np.delete(np.arange(len(table)), list(rows))) if rows else table


def edu_column(edus: Sequence[Sequence[Edu]]) -> pa.ListArray:
    """It is built field by field, since a tuple for each EDU would take much memory."""
    every = list(chain.from_iterable(edus))
    parts = [pa.array(map(attrgetter(f.name), every), f.type, size=len(every)) for f in EDU_TYPE]
    values = pa.StructArray.from_arrays(parts, fields=list(EDU_TYPE))
    return pa.ListArray.from_arrays(_edges(edus), values)


def _blank_column(labels: Sequence[Sequence[str]]) -> pa.ListArray:
    """For text without syntax. Zeros that are never written to take no memory."""
    edges = _edges(labels)
    values = pa.DictionaryArray.from_arrays(np.zeros(edges[-1], np.int32), [""])
    return pa.ListArray.from_arrays(edges, values)


def _edges(rows: Sequence[Sized]) -> Ints:
    return offsets(np.fromiter(map(len, rows), np.int64)).astype(np.int32)


def _flat(table: pa.Table, name: str) -> tuple[Ints, Ints]:
    """A list column's values, and how many of them each row has."""
    column = _whole(table[name])
    return column.flatten().to_numpy(), np.diff(column.offsets.to_numpy())


def _strings(table: pa.Table, name: str) -> Strings:
    column = _whole(table[name]).flatten()
    values = column.dictionary.to_numpy(zero_copy_only=False).tolist()
    return Strings(column.indices.to_numpy(), values)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    """`combine_chunks` would copy even a single chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
