"""Trees as an Arrow table, one a row: what the bulk parser makes, and what Parquet holds."""

import re
from collections.abc import Iterable, Iterator
from types import UnionType
from typing import Any, BinaryIO, get_args

import numpy as np
import pyarrow as pa

from rayem.core.document import Edu
from rayem.core.table import EDU_TYPE
from rayem.core.text import UNSAFE
from rayem.core.tree import BASIC_FIELDS, FIELDS, OPTIONAL_FIELDS, Tree
from rayem.formats import tree_json
from rayem.formats.branches import MalformedError
from rayem.formats.kept_columns import column_of, python_rows, python_values

VERSION = 1
ROWS = 256  # turned into Python objects or JSON at a time

_PLAIN = {str: pa.string(), int: pa.int32(), float: pa.float64(), Edu: EDU_TYPE}


def _arrow_type(annotation: Any) -> pa.DataType:
    if annotation in _PLAIN:
        return _PLAIN[annotation]
    inner = _arrow_type(get_args(annotation)[0])
    return inner if isinstance(annotation, UnionType) else pa.list_(inner)


TYPES = {name: _arrow_type(annotation) for name, annotation in FIELDS.items()}


def to_trees(table: pa.Table) -> Iterator[Tree]:
    for batch in table.to_batches(ROWS):
        yield from map(tree_json.from_row, python_rows(batch))


def from_trees(trees: Iterable[Tree]) -> pa.Table:
    trees = list(trees)
    rows = list(map(tree_json.to_row, trees))
    for row in rows:
        row["edus"] = [(edu.text, edu.start, edu.end, edu.title) for edu in row["edus"]]
    present = dict.fromkeys(name for row in rows for name in row)
    # Every file of a model's trees has the same columns, even if these trees name no relations.
    whole = all(tree.model and "model" not in tree.columns for tree in trees)
    names = {name: None for name in FIELDS if whole or name in present} | present
    kept = {name for tree in trees for name in tree.columns} - {*BASIC_FIELDS}

    def column(name: str) -> pa.Array:
        values = (row.get(name) for row in rows)
        return column_of(trees, name) if name in kept else pa.array(values, TYPES[name])

    return pa.table({name: column(name) for name in names})


def read(stream: BinaryIO, id: str, source: str, first: int = 1) -> Iterator[Tree]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream)
        if int((file.schema_arrow.metadata or {}).get(b"rayem", VERSION)) > VERSION:
            raise MalformedError("a newer rayem wrote it; upgrade rayem")
        for line, batch in _batches(file, first):
            for k, row in enumerate(python_rows(batch)):
                tree = tree_json.checked(row, source, line + k)
                # A slice would hold on to the whole batch, also in a pickle.
                tree.cells = {
                    name: pa.concat_arrays([batch[name][k : k + 1]]) for name in tree.columns
                }
                yield tree
    except MalformedError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise MalformedError(f"it is not readable Parquet: {error}") from None


def _batches(file: Any, first: int) -> Iterator[tuple[int, pa.RecordBatch]]:
    """The rows from number `first` on, each batch with the number of its first row."""
    line = 1
    for group in range(file.num_row_groups):
        rows = file.metadata.row_group(group).num_rows
        if line + rows <= first:
            line += rows
            continue
        for batch in file.iter_batches(ROWS, [group]):
            before = min(max(first - line, 0), len(batch))
            yield line + before, batch.slice(before)
            line += len(batch)


def write_table(table: pa.Table, format: str) -> bytes:
    """The table as one file. JSONL and Parquet are made with no Python object per EDU."""
    if format == "jsonl":
        return b"".join(_jsonl(batch) for batch in table.to_batches(16 * ROWS) if len(batch))
    if format == "parquet":
        return parquet(table)
    from rayem.formats.trees import write_trees

    return write_trees(to_trees(table), format)


def parquet(table: pa.Table) -> bytes:
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    stamped = table.replace_schema_metadata({"rayem": str(VERSION)})
    pq.write_table(stamped, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    return bytes(sink.getvalue())


def _jsonl(batch: pa.RecordBatch) -> bytes:
    fields = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if column.type == TYPES.get(name):
            values = _json(column).fill_null("null") if name in OPTIONAL_FIELDS else _json(column)
        else:
            values = pa.array(map(tree_json.dumps, python_values(column)), pa.string())
        fields.append((name, values))
    lines = _join(_object(fields), "\n")
    first, end = np.frombuffer(lines.buffers()[1], np.int32)[[0, len(lines)]]
    return bytes(lines.buffers()[2][first:end])


def _json(column: pa.Array) -> pa.Array:
    """Each value as JSON text; null stays null."""
    import pyarrow.compute as pc

    kind = column.type
    if pa.types.is_list(kind):
        edges = column.offsets
        items = pa.ListArray.from_arrays(
            pc.subtract(edges, edges[0]), _json(column.flatten()), mask=column.is_null()
        )
        return _join("[", pc.binary_join(items, ", "), "]")
    if pa.types.is_struct(kind):
        return _object([(f.name, _json(v)) for f, v in zip(kind, column.flatten(), strict=True)])
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "true", pa.scalar(None, pa.string()))  # false is left out
    if pa.types.is_integer(kind):
        return column.cast(pa.string())
    if pa.types.is_floating(kind):
        return pc.replace_substring_regex(column.cast(pa.string()), r"^(\d+)$", r"\1.0")
    column = column.cast(pa.string())
    for character in _to_escape(column):
        column = pc.replace_substring(column, character, tree_json.dumps(character)[1:-1])
    return _join('"', column, '"')


def _to_escape(column: pa.Array) -> list[str]:
    """The characters of these strings that JSON spells otherwise, the backslash first."""
    edges = np.frombuffer(column.buffers()[1], np.int32)[column.offset :]
    data = np.frombuffer(column.buffers()[2] or b"", np.uint8)[edges[0] : edges[len(column)]]
    # This filter keeps every byte of a multi-byte character, so what is left is still UTF-8.
    rare = data[(data < 0x20) | (data >= 0x7F) | (data == ord('"')) | (data == ord("\\"))]
    found = set(re.findall(f'[{UNSAFE}"\\\\]', rare.tobytes().decode(errors="ignore")))
    return sorted(found, key=lambda character: character != "\\")


def _object(fields: list[tuple[str, pa.Array]]) -> pa.Array:
    """JSON objects that leave their null fields out."""
    import pyarrow.compute as pc

    fields = [(name, values) for name, values in fields if values.null_count < len(values)] or [
        fields[0]
    ]
    if all(values.null_count == 0 for _, values in fields):
        parts = [x for name, values in fields for x in (f", {tree_json.dumps(name)}: ", values)]
        return _join("{" + parts[0][2:], *parts[1:], "}")
    pairs = [_join(f", {tree_json.dumps(name)}: ", values).fill_null("") for name, values in fields]
    return _join("{", pc.utf8_ltrim(_join(*pairs), ", "), "}")


def _join(*parts: pa.Array | str) -> pa.Array:
    import pyarrow.compute as pc

    return pc.binary_join_element_wise(*parts, "")
