"""The values of kept columns, which travel as JSON and must reach Parquet with their types."""

import json
from base64 import b64decode, b64encode
from typing import Any

_TYPED = "$arrow"


def json_safe(value: Any) -> Any:
    """The value as JSON holds it. A date becomes ISO text, and NaN becomes null."""
    text = json.dumps(value, default=spell, ensure_ascii=False)
    return json.loads(text.encode(errors="replace"), parse_constant=lambda _: None)


def spell(value: Any) -> str:
    """The text for a value that JSON has no type for."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def with_type(value: Any, cell: Any) -> Any:
    """A JSON value, together with the Arrow array of one cell if JSON would lose its type."""
    import pyarrow as pa

    if pa.types.is_dictionary(cell.type):
        cell = cell.dictionary_decode()
    if value is not None and cell.type in (pa.string(), pa.int64(), pa.float64(), pa.bool_()):
        return value
    batch, sink = pa.record_batch([cell], [""]), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return {_TYPED: b64encode(sink.getvalue()).decode(), "value": value}


def plain(value: Any) -> Any:
    """The JSON value, without what `with_type` added."""
    return value["value"] if _is_typed(value) else value


def typed_column(values: list[Any]) -> Any:
    """One Arrow array of these values, if some came from `with_type` and all fit one type."""
    import pyarrow as pa

    if not any(map(_is_typed, values)):
        return None
    try:
        cells = {
            k: pa.ipc.open_stream(b64decode(value[_TYPED])).read_next_batch()[0]
            for k, value in enumerate(values)
            if _is_typed(value)
        }
        kind = next((c.type for c in cells.values() if c.type != pa.null()), pa.null())
        return pa.concat_arrays(
            [cells[k] if k in cells else pa.array([value], kind) for k, value in enumerate(values)]
        )
    except (pa.ArrowException, ValueError, TypeError, OverflowError):  # files of several schemas
        return None


def _is_typed(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {_TYPED, "value"}
