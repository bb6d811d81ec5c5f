"""The check of a row of trees in JSONL or Parquet, which follows from the fields of `Tree`."""

from typing import Annotated, Any, NotRequired, get_args, get_origin

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from rayem.core.tree import BASIC_FIELDS, FIELDS

Index = Annotated[int, Field(ge=0, lt=2**31)]


class _Edu(TypedDict, total=False):
    text: str | None
    start: Index | None
    end: Index | None
    title: bool | None


def _in_a_file(kind: Any) -> Any:
    """The type, with each of its integers as an index."""
    if get_origin(kind) in (list, tuple):
        return get_origin(kind)[tuple(map(_in_a_file, get_args(kind)))]
    return Index if kind is int else kind


_TYPES = {name: NotRequired[_in_a_file(FIELDS[name]) | None] for name in BASIC_FIELDS} | {
    "id": str | int,
    "edus": list[_Edu],
    "spans": _in_a_file(FIELDS["spans"]),
    "nuclearity": NotRequired[list[Annotated[str, Field(pattern="^[NS]+$")]] | None],
}
_ROW = TypeAdapter(with_config(ConfigDict(extra="allow"))(TypedDict("Row", _TYPES)))  # type: ignore[operator]


def validate(row: bytes | dict[str, Any]) -> dict[str, Any]:
    """The row's fields. A `ValueError` names the first that is wrong."""
    try:
        found = _ROW.validate_json(row) if isinstance(row, bytes) else _ROW.validate_python(row)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        if first["type"] == "missing" and len(first["loc"]) == 1:
            raise ValueError(f"it has no {where!r}; `rayem parse` makes trees of text") from None
        raise ValueError(f"{where}: {first['msg']}" if where else first["msg"]) from None
    for name in ("sentences", "paragraphs"):
        starts = found.get(name) or []
        if starts != sorted(set(starts)) or (starts and starts[-1] >= len(found["edus"])):
            raise ValueError(f"{name} must list EDUs of the document, in rising order")
    return dict(found)
