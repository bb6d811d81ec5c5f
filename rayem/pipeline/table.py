"""From a batch's trees, as flat arrays, to a table with a row for each tree."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rayem.core.batch import Batch
from rayem.core.forest import preorder
from rayem.core.labelled import LabelledTrees, class_of, fine_of, for_children, nuclearity_of
from rayem.core.table import with_edus
from rayem.core.tree import kept_name
from rayem.formats.kept_columns import kept_column
from rayem.formats.tree_table import TYPES

SCHEMA = pa.schema(TYPES)


def tree_table(
    documents: pa.Table, batch: Batch, trees: LabelledTrees, model: str | None = None
) -> pa.Table:
    """It has every field of a tree, with nulls where the model gives none.

    The batch has the documents' tokens, cut into the EDUs of these trees.
    """
    documents, edges = with_edus(documents, batch), batch.document_edus
    names = "id", "source", "language", "edus", "gaps", "sentences", "paragraphs"
    columns = {name: documents[name] for name in names}
    columns["model"] = pa.repeat(pa.scalar(model, pa.string()), len(documents))
    nodes = edges - np.arange(len(edges))
    columns |= {name: _lists(nodes, each) for name, each in _of_nodes(batch, trees).items()}
    blank = {name: pa.nulls(len(documents), kind) for name, kind in TYPES.items()}
    return pa.table(blank | columns, schema=SCHEMA)


def with_kept(trees: pa.Table, kept: Sequence[dict[str, Any]]) -> pa.Table:
    """The table with each document's kept columns added."""
    fields, names = trees.column_names, dict.fromkeys(name for row in kept for name in row)
    for name in names:
        column = kept_column([row.get(name) for row in kept])
        trees = trees.append_column(kept_name(name, fields, names), column)
    return trees


def stored_columns(documents: pa.Table) -> list[dict[str, Any]]:
    return list(json.loads(f"[{','.join(documents['columns'].to_pylist())}]"))


def _of_nodes(batch: Batch, trees: LabelledTrees) -> dict[str, pa.Array]:
    start, split, end = preorder(trees.forest)
    base = np.repeat(batch.document_edus[:-1], np.diff(batch.document_edus) - 1)
    bounds = np.stack([start - base, end - base], 1).astype(np.int32).ravel()
    labels, codes = trees.labels.values, trees.labels.codes[split]
    found = {
        "spans": _lists(np.arange(0, len(bounds) + 1, 2), bounds),
        "nuclearity": pa.array(map(nuclearity_of, labels)).take(codes),
    }
    classes, fine = (
        [for_children(each, name(each)) for each in labels] for name in (class_of, fine_of)
    )
    if any(map(class_of, labels)):
        found["relations"] = pa.array(classes).take(codes)
    if fine != classes:
        found["fine_relations"] = pa.array(fine).take(codes)
    if trees.confidence is not None:
        rounded = trees.confidence[split].astype(np.float64).round(2)
        found["confidence"] = pa.array(rounded.clip(0.01, 0.99))  # No node is certain.
    return found


def _lists(edges: np.ndarray, values: Any) -> pa.ListArray:
    return pa.ListArray.from_arrays(edges.astype(np.int32), values)
