"""The kept columns of trees, between Python's values and Arrow's types."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from rayem.core import cells
from rayem.core.tree import Tree
from rayem.formats.tree_json import dumps


def column_of(trees: Sequence[Tree], name: str) -> pa.Array:
    """The trees' values of one kept column. Those from Parquet have the type of their file."""
    typed = [cell for tree in trees if (cell := cell_of(tree, name)) is not None]
    if len(typed) == len(trees) and len({cell.type for cell in typed}) == 1:
        return pa.concat_arrays(typed)
    return kept_column([tree.columns.get(name) for tree in trees])


def cell_of(tree: Tree, name: str) -> pa.Array | None:
    """The value as a Parquet file held it, unless a program has changed it since."""
    if (cell := tree.cells.get(name)) is None:
        return None
    # Comparing the values themselves would take NaN for a change.
    return cell if repr(python_values(cell)) == repr([tree.columns.get(name)]) else None


def kept_column(values: list[Any]) -> pa.Array:
    """The values under their own type, or as text if Parquet has no one type for them."""
    if (typed := cells.typed_column(values)) is not None:
        return typed
    values = list(map(cells.plain, values))
    try:
        column = pa.array(values)
        if "struct<>" not in str(column.type):
            return column
    except (pa.ArrowException, OverflowError):
        pass
    return as_text(values)


def as_text(values: list[Any]) -> pa.Array:
    """A text stays as it is, and any other value is spelt as in JSON."""
    plain = map(cells.json_safe, values)
    return pa.array([v if isinstance(v, str | None) else dumps(v) for v in plain], pa.string())


def python_values(column: pa.Array) -> list[Any]:
    try:
        return list(column.to_pylist())
    except ValueError:
        if not pa.types.is_temporal(column.type):
            raise
    if len(column) > 1:
        return [python_values(column.slice(k, 1))[0] for k in range(len(column))]
    # Without pandas, Python has no type for a time in nanoseconds.
    return [column.cast(pa.string())[0].as_py().replace(" ", "T")]


def python_rows(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    rows = zip(*map(python_values, batch.columns), strict=True)
    return [dict(zip(batch.schema.names, row, strict=True)) for row in rows]
