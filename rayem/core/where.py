"""The conditions of --where."""

import json
import operator
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from rayem.core.cells import plain
from rayem.core.errors import BadDocumentError, UsageError
from rayem.core.languages import same_language

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONDITION = re.compile(r"([^<>=]*?[^<>=!\s])\s*(<=|>=|!=|==|=|<|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?")
_PERIOD = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2]))?")  # a year or a month


class Condition(NamedTuple):
    column: str
    sign: str
    value: str


def parse_condition(text: str) -> Condition:
    if not (match := _CONDITION.fullmatch(text.strip())):
        raise UsageError(f"--where {text}: write it as COLUMN=VALUE, or with !=, <, <=, > or >=.")
    condition = Condition(match[1], match[2].replace("==", "="), match[3].strip())
    value = condition.value
    comparable = _NUMBER.fullmatch(value) or _PERIOD.fullmatch(value) or _time(value)
    if condition.sign in _ORDERS and not comparable:
        raise UsageError(f"--where {text}: compare with a number, or a date such as 2024-05-31.")
    return condition


def passes(columns: Mapping[str, Any], conditions: Sequence[Condition]) -> bool:
    """Several `=` on one column are alternatives. All other conditions must hold together."""
    equal: dict[str, bool] = {}
    for column, sign, value in conditions:
        if sign == "=":
            equal[column] = equal.get(column, False) or _equals(
                column, plain(columns.get(column)), value
            )
    return all(equal.values()) and all(
        _holds(plain(columns.get(condition.column)), condition)
        for condition in conditions
        if condition.sign != "="
    )


def _holds(cell: Any, condition: Condition) -> bool:
    column, sign, value = condition
    if sign == "!=":
        return not _equals(column, cell, value)
    if cell is None or not str(cell).strip():
        return False
    if (pair := _numbers(cell, value) or _times(cell, value)) is None:
        raise BadDocumentError(
            f"--where cannot compare {value} with its {column}, {str(cell)[:40]!r}. "
            "It reads numbers such as 1234.5, and dates such as 2024-05-31."
        )
    return bool(_ORDERS[sign](*pair))


def _equals(column: str, cell: Any, value: str) -> bool:
    if column.lower() == "language" and isinstance(cell, str):
        return same_language(cell, value)
    if isinstance(cell, str):
        spelled, pair = cell.strip() == value, _times(cell, value)
    else:
        spelled, pair = value in (str(cell), json.dumps(cell)), _numbers(cell, value)
    return spelled or (pair is not None and pair[0] == pair[1])


def _numbers(cell: Any, value: str) -> tuple[Any, Any] | None:
    text = str(cell).strip()
    both = _NUMBER.fullmatch(text) and _NUMBER.fullmatch(value)
    return (Decimal(text), Decimal(value)) if both else None


def _times(cell: Any, value: str) -> tuple[Any, Any] | None:
    """A year, month or day is compared with the year, month or day that the cell itself names."""
    text = str(cell).strip()
    if (moment := _time(text)) is None:
        return None
    other = _time(value)
    if _PERIOD.fullmatch(value) or (other and len(value) == len("2024-05-31")):
        return text[: len(value)], value
    return (moment, other) if other else None


def _time(text: str) -> datetime | None:
    """An ISO date or time. One without a zone is taken to be in UTC."""
    if text[4:5] == text[7:8] == "-":
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
