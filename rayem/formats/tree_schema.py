"""What a row of trees in JSONL or Parquet must hold."""

from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

Index = Annotated[int, Field(ge=0, lt=2**31)]


class _Edu(TypedDict, total=False):
    text: str | None
    start: Index | None
    end: Index | None
    title: bool | None


@with_config(ConfigDict(extra="allow"))
class _Row(TypedDict):
    id: str | int
    edus: list[_Edu]
    spans: list[tuple[Index, Index]]
    source: NotRequired[str | None]
    sentences: NotRequired[list[Index] | None]
    paragraphs: NotRequired[list[Index] | None]
    nuclearity: NotRequired[list[Annotated[str, Field(pattern="^[NS]+$")]] | None]
    relations: NotRequired[list[list[str]] | None]


_ROW = TypeAdapter(_Row)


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
    fields: dict[str, Any] = dict(found)
    for name in ("sentences", "paragraphs"):
        starts = fields.get(name) or []
        if starts != sorted(set(starts)) or (starts and starts[-1] >= len(found["edus"])):
            raise ValueError(f"{name} must list EDUs of the document, in rising order")
    return fields
