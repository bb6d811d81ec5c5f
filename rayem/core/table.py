"""Documents as an Arrow table, one a row: the form of a corpus shard."""

import json
from collections.abc import Collection, Iterator, Sequence, Sized
from dataclasses import fields, replace
from itertools import chain, pairwise
from operator import itemgetter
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
from rayem.core.edu_texts import EduFields, edus_from, fields_of, gaps_between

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
    + [("gaps", pa.list_(pa.string())), ("language", pa.string())]
    + [(name, pa.list_(pa.int32())) for name in ("never_cut", "quoted", "opening_quotes", "starts")]
    + [("text", pa.string()), ("body", pa.int32()), ("title_end", pa.int32())]
)
TEXT_COLUMNS = ("edus", "gaps", "text", "starts", "body", "title_end")  # No parser reads these.


def to_table(documents: Sequence[Document]) -> pa.Table:
    names = (field.name for field in fields(Document))
    columns: dict[str, Any] = {name: [getattr(d, name) for d in documents] for name in names}
    columns["edus"] = _edu_column([list(map(fields_of, d.edus)) for d in documents])
    for name in LABELS:
        if documents and not any(map(any, columns[name])):
            columns[name] = _blank_column(columns[name])
    starts = [np.asarray(each, np.int32) for each in columns["starts"]]
    columns["starts"] = _lists(_edges(starts), np.concatenate([np.zeros(0, np.int32), *starts]))
    columns["columns"] = [json.dumps(d.columns) for d in documents]
    return pa.table(columns, schema=SCHEMA)


def to_documents(table: pa.Table) -> Iterator[Document]:
    """The documents, with the texts of the EDUs that they have so far."""
    for row in with_edus(table, to_batch(table)).to_pylist() if len(table) else ():
        edus = [Edu(**edu) for edu in row["edus"]]
        yield Document(**row | {"edus": edus, "columns": json.loads(row["columns"])})


def to_batch(table: pa.Table) -> Batch:
    """The table's arrays, with indices counted from its first row, and its EDUs as they are."""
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
        cuts[tokens_in(table, name, batch)] = value
    return replace(batch, cuts=cuts)


def tokens_in(table: pa.Table, name: str, batch: Batch) -> Ints:
    """The tokens that a column lists for each document, counted from the start of its batch."""
    tokens, counts = _flat(table, name)
    return tokens + np.repeat(batch.edu_tokens[batch.document_edus[:-1]], counts)


def with_units(table: pa.Table, batch: Batch) -> pa.Table:
    """The table with the EDUs, sentences and paragraphs of a batch that has the same tokens."""
    edges = batch.document_edus
    bases = np.repeat(batch.edu_tokens[edges[:-1]], np.diff(edges))
    columns = {"edu_tokens": _lists(edges, batch.edu_tokens[:-1] - bases)}
    for name, level in (("sentences", SENTENCE), ("paragraphs", PARAGRAPH)):
        opening = np.flatnonzero(batch.opens >= level)
        firsts = np.searchsorted(opening, edges)
        columns[name] = _lists(firsts, opening - np.repeat(edges[:-1], np.diff(firsts)))
    return _with_columns(table, columns)


def with_edus(table: pa.Table, batch: Batch) -> pa.Table:
    """Like `with_units`, and the EDUs that were not given get their texts, offsets and gaps."""
    table, given = with_units(table, batch), table["given_edus"].to_numpy()
    if given.all():
        return table
    starts, counts = _flat(table, "starts")
    firsts, units = _flat(table, "edu_tokens")
    places = starts[(firsts + np.repeat(offsets(counts)[:-1], units))[np.repeat(~given, units)]]
    names = ["text", "body", "title_end", "paragraphs"]
    rows = zip(*table.select(names).filter(~given).to_pydict().values(), strict=True)
    edus, gaps = [], []
    for (text, body, title_end, paragraphs), (first, end) in zip(
        rows, pairwise(offsets(units[~given])), strict=True
    ):
        edus.append(edus_from(text, places[first:end].tolist(), body, title_end))
        gaps.append(gaps_between(edus[-1], text[body:], paragraphs))
    columns = {"edus": _edu_column(edus), "gaps": pa.array(gaps, SCHEMA.field("gaps").type)}
    if given.any():
        order = np.where(given, np.arange(len(given)), len(given) + np.cumsum(~given) - 1)
        for name, new in columns.items():
            columns[name] = pa.concat_arrays([_whole(table[name]).cast(new.type), new]).take(order)
    return _with_columns(table, columns)


def token_texts(table: pa.Table) -> list[str]:
    """Each token as it is written, up to the next. A given EDU's first token has all its text."""
    found: list[str] = []
    names = ["given_edus", "heads", "edus", "edu_tokens", "text", "starts", "title_end"]
    for row in table.select(names).to_pylist():
        if row["given_edus"]:
            texts = dict(zip(row["edu_tokens"], row["edus"], strict=True))
            found += [
                f"{texts[k]['text']} " if k in texts else "" for k in range(len(row["heads"]))
            ]
            continue
        text, title = row["text"], row["title_end"]
        for start, end in pairwise([*row["starts"], len(text)]):
            found.append(f"{text[start:title]} " if start < title <= end else text[start:end])
    return found


def without_rows(table: pa.Table, rows: Collection[int]) -> pa.Table:
    return table.take(np.delete(np.arange(len(table)), list(rows))) if rows else table


def _with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def _lists(edges: Ints, values: Ints) -> pa.ListArray:
    return pa.ListArray.from_arrays(edges.astype(np.int32), values.astype(np.int32, copy=False))


def _edu_column(edus: Sequence[Sequence[EduFields]]) -> pa.ListArray:
    every = list(chain.from_iterable(edus))
    parts = [pa.array(list(map(itemgetter(k), every)), f.type) for k, f in enumerate(EDU_TYPE)]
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
