"""One schema for all the Parquet files of a folder, whose kept columns may differ in type."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from functools import cache

import pyarrow as pa

from rayem.formats.kept_columns import as_text


def spelt(schema: pa.Schema) -> str:
    """The schema as text, for a shard's record."""
    return b64encode(schema.remove_metadata().serialize()).decode()


@cache
def read_spelt(schema: str) -> pa.Schema:
    return pa.ipc.read_schema(pa.py_buffer(b64decode(schema)))


class Widening:
    """Finds the narrowest type that holds every value of each column. The widest is text."""

    def __init__(self, schemas: Iterable[pa.Schema]) -> None:
        self._types: dict[str, pa.DataType] = {}
        for field in (field for schema in schemas for field in schema):
            pair = [
                pa.schema({"": kind})
                for kind in (self._types.get(field.name, pa.null()), field.type)
            ]
            try:
                [both] = pa.unify_schemas(pair, promote_options="permissive").types
            except pa.ArrowException:
                both = pa.string()
            self._types[field.name] = both

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self._types)

    def apply(self, rewrite: Callable[[], None]) -> None:
        """`rewrite` gives each file that differs from `schema` to `cast`, and writes the result."""
        before = None
        while before != self.schema:
            before = self.schema
            rewrite()

    def cast(self, table: pa.Table) -> pa.Table:
        columns = {}
        for name, kind in self._types.items():
            column = table[name] if name in table.column_names else pa.nulls(len(table), kind)
            try:
                columns[name] = (
                    as_text(column.to_pylist())
                    if kind == pa.string() != column.type
                    else column.cast(kind)
                )
            except pa.ArrowException:  # such as a whole number that no float can hold
                columns[name], self._types[name] = as_text(column.to_pylist()), pa.string()
        return pa.table(columns)
