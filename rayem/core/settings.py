"""Users' settings, checked so that a mistake gets one line."""

import os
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
        if first["type"] == "missing":
            raise UsageError(f"{first['loc'][0]} is missing.") from None
        given = f"{first['loc'][0]}={first['input']!r}: " if first["loc"] else ""
        raise UsageError(f"{given}{first['msg'].removeprefix('Value error, ')}.") from None


def part_of(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Those of the values that belong to this kind of settings."""
    return validate(kind, {key: values[key] for key in kind.model_fields if key in values})


def divide(values: Mapping[str, Any], *kinds: type[BaseModel]) -> list[Any]:
    """Keyword options as one object of each kind."""
    known = [name for kind in kinds for name in kind.model_fields]
    for key in values:
        if key not in known:
            raise unknown("option", key, known)
    plain = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in values.items()}
    for name in {"where", "teacher"} & plain.keys():  # These may be repeated.
        given = plain[name] if isinstance(plain[name], list | tuple) else [plain[name]]
        plain[name] = [os.fspath(v) if isinstance(v, os.PathLike) else v for v in given]
    if isinstance(plain.get("keep_columns"), list | tuple):
        plain["keep_columns"] = ",".join(plain["keep_columns"])
    return [part_of(kind, plain) for kind in kinds]


def assignments(pairs: Iterable[str]) -> dict[str, str | None]:
    """The values of `--set KEY=VALUE`. They stay text until their setting's type reads them."""
    found: dict[str, str | None] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"--set {pair}: write it as KEY=VALUE.")
        found[key.strip()] = None if value in ("null", "none") else value
    return found
