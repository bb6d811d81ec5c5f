"""Rows of trees from before format 3, in which a kept column can have the name of a later field."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from rayem.core.tree import FIELDS, OPTIONAL_FIELDS


def optional_fields(row: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """The row's values that fit an optional field, and whether they are that field alone.

    A row does not name its format. Since format 3 these fields are written all together, so if
    some are missing, the others were kept columns, and they open as such too.
    """
    found = {name: row[name] for name in OPTIONAL_FIELDS if name in row and _fits(name, row)}
    return found, {*OPTIONAL_FIELDS} - {*found} <= {"gaps"}


def _fits(name: str, row: dict[str, Any]) -> bool:
    """Whether the row's value has this field's type and, as a list, the right length."""
    try:
        value = _adapter(name).validate_python(row[name], strict=True)
    except ValidationError:
        return False
    size = len(row["edus"]) - 1 if name == "gaps" else len(row["spans"])
    return not isinstance(value, list) or len(value) == size


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(FIELDS[name])
