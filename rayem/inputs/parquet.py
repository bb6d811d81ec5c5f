"""Parquet, a few rows at a time. Only the columns that are asked for are read."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rayem.core.cells import with_type
from rayem.core.document import Record
from rayem.core.errors import BadDocumentError
from rayem.formats.kept_columns import python_rows
from rayem.inputs import rows
from rayem.inputs.columns import check_header, find_column
from rayem.inputs.file import File, Item
from rayem.inputs.streams import check_unpacked, seekable


def read(file: File) -> Iterator[Item]:
    options = file.options
    typed = [column for name, column in options.kept.items() if name not in options.kept_text]
    for number, batch in _batches(file):
        kept = {name: _column(batch, name) for name in typed}
        for k, row in enumerate(_python_rows(batch)):
            item = rows.record(number + k, row, file)
            for name, column in kept.items():
                if isinstance(item, Record) and column is not None:
                    item.columns[name] = with_type(item.columns[name], column.slice(k, 1))
            yield item


def _batches(file: File) -> Iterator[tuple[int, Any]]:
    """Each batch with its first row's number. Row groups before `file.first` are not read."""
    stream = seekable(file.stream, file.options)
    table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    file.saw(*table.schema_arrow.names)
    columns = check_header(table.schema_arrow.names, file.options, file.folder_columns)
    number = 1
    for index in range(table.num_row_groups):
        group = table.metadata.row_group(index)
        if number + group.num_rows <= file.first:
            number += group.num_rows
            continue
        check_unpacked(group.total_byte_size // max(group.num_rows, 1), file.options)
        for batch in table.iter_batches(64, [index], columns, use_threads=False):
            before = min(max(file.first - number, 0), len(batch))
            yield number + before, batch.slice(before)
            number += len(batch)


def _column(batch: Any, name: str) -> Any:
    """The column of this name or dotted path, or None."""
    if (found := find_column(name, batch.schema.names)) is not None:
        return batch[found]
    outer, _, rest = name.partition(".")
    inner = _column(batch, outer) if rest else None
    if inner is not None and pa.types.is_map(inner.type) and inner.type.key_type == pa.string():
        values = pc.map_lookup(inner, pa.scalar(rest), "last")
        return values if values.null_count < len(values) else None
    if inner is None or not pa.types.is_struct(inner.type):
        return None
    return _column(pa.record_batch(inner.flatten(), [field.name for field in inner.type]), rest)


def _python_rows(batch: Any) -> list[Any]:
    try:
        return python_rows(batch)
    except (ValueError, OverflowError) as error:  # broken UTF-8, or a date out of range
        if len(batch) == 1:
            return [BadDocumentError(f"a value cannot be read: {error}")]
        return [_python_rows(batch.slice(k, 1))[0] for k in range(len(batch))]
