"""Users' settings, checked so that a mistake gets one line."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rayem.core.errors import UsageError

Settings = TypeVar("Settings", bound=BaseModel)


def unknown(what: str, name: object, known: Iterable[str]) -> UsageError:
    choices = sorted(known)
    nearest = get_close_matches(str(name).lower(), choices, 1)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"There are: {', '.join(choices)}."
    return UsageError(f"Unknown {what} '{name}'. {hint}")


def validate(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    for key in values:
        if key not in kind.model_fields:
            raise unknown("setting", key, kind.model_fields)
    try:
        return kind(**values)
    except ValidationError as error:
        first = error.errors()[0]
        given = f"{first['loc'][0]}={first['input']!r}: " if first["loc"] else ""
        raise UsageError(f"{given}{first['msg'].removeprefix('Value error, ')}.") from None
